// Reads htsim's connection matrix.
#include <map>
#include <set>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "workload/traces/traffic_file.hpp"

namespace weft {
namespace {

constexpr std::int64_t kLargestId = std::numeric_limits<std::int64_t>::max();

/// Reads an htsim connection matrix.
class MatrixReader {
 public:
  explicit MatrixReader(const SourceFile& file) : words_(file) {}

  TrafficFile read() {
    while (!words_.at_end()) read_line();
    if (!declared_.contains("nodes")) {
      refuse(words_.where().at_line(1), "the header has no \"Nodes N\" line; add one");
    }
    check_count("connections", std::ssize(file_.traffic.flows));
    check_count("triggers", std::ssize(defined_));
    check_count("failures", failures_);
    check_triggers();
    if (failures_ > 0) {
      file_.ignored.push_back(
          fmt::format("its {} failure lines are ignored, as htsim_roce ignores them", failures_));
    }
    if (has_priorities_) {
      file_.ignored.emplace_back(
          "its prio values are ignored, as htsim_roce and htsim_uec ignore them");
    }
    return std::move(file_);
  }

 private:
  struct Declared {
    std::int64_t count = 0;
    Where where;
  };

  std::int64_t number(std::string_view what, std::int64_t least, std::int64_t most) {
    return words_.integer(words_.take_on_line(what), what, least, most);
  }

  void read_line() {
    const std::string first = lower_case(words_.take(""));
    if (first == "nodes" || first == "connections" || first == "triggers" || first == "failures") {
      const std::int64_t count =
          number(first, 0, first == "nodes" ? limits::kHosts : limits::kFlows);
      if (!declared_.emplace(first, Declared{count, words_.where()}).second) {
        refuse(words_.where(), "{} is given twice; keep one", first);
      }
      if (first == "nodes") file_.nodes = count;
      words_.end_line();
    } else if (first == "trigger") {
      read_trigger();
    } else if (first == "failure") {
      ++failures_;
      words_.skip_line();
    } else if (first.find("->") != std::string::npos || words_.peek().starts_with("->")) {
      read_flow(first);
    } else if (file_.traffic.flows.empty() &&
               !(is_digits(first.substr(0, 1)) && declared_.contains("nodes"))) {
      words_.skip_line();  // a title, which htsim lets pass too
    } else {
      refuse(words_.where(),
             "{} starts no known line; write a flow like \"0->1 start 0 size 1000\"",
             in_quotes(first));
    }
  }

  std::uint32_t trigger_index(std::string_view what) {
    const auto [entry, added] = triggers_.emplace(number(what, 1, kLargestId), triggers_.size());
    if (added) {
      file_.traffic.triggers.emplace_back();
      first_uses_.push_back(words_.where());
    }
    return entry->second;
  }

  void read_trigger() {
    std::optional<std::uint32_t> index;
    std::string kind;
    std::int64_t count = 0;
    while (words_.line_goes_on()) {
      const std::string word = lower_case(words_.take(""));
      if (word == "id") {
        index = trigger_index("the trigger's id");
      } else if (word == "count") {
        count = number("count", 1, limits::kFlows);
      } else if (word == "oneshot" || word == "multishot" || word == "barrier") {
        kind = word;
      } else {
        refuse(words_.where(), "unknown word {}; {}", in_quotes(word),
               suggest(word, {"id", "oneshot", "multishot", "barrier", "count"}));
      }
    }
    if (!index || kind.empty() || (kind == "barrier") != (count > 0)) {
      refuse(
          words_.where(),
          "write a trigger as \"trigger id X\" and then oneshot, multishot or \"barrier count K\"");
    }
    if (!defined_.insert(*index).second) {
      refuse(words_.where(), "this trigger is defined twice; keep one");
    }
    file_.traffic.triggers[*index] = {kind == "multishot",
                                      static_cast<std::uint32_t>(std::max<std::int64_t>(count, 1))};
  }

  void read_ends(std::string ends, Flow& flow) {
    while (ends.find("->") == std::string::npos || ends.ends_with("->")) {
      ends += words_.take_on_line("the receiver");
    }
    const std::size_t arrow = ends.find("->");
    const std::int64_t last = (declared_.contains("nodes") ? file_.nodes : limits::kHosts) - 1;
    flow.src = static_cast<HostId>(words_.integer(ends.substr(0, arrow), "the sender", 0, last));
    flow.dst = static_cast<HostId>(words_.integer(ends.substr(arrow + 2), "the receiver", 0, last));
  }

  void read_flow(const std::string& ends) {
    Flow flow;
    read_ends(ends, flow);
    std::set<std::string> keys;
    std::int64_t id = 0;
    while (words_.line_goes_on()) {
      const std::string key = lower_case(words_.take(""));
      if (!keys.insert(key).second) refuse(words_.where(), "{} is given twice; keep one", key);
      if (key == "id") {
        id = number(key, 1, kLargestId);
      } else {
        read_attribute(key, flow);
      }
    }
    if (!keys.contains("size")) refuse(words_.where(), "this flow has no size; add \"size BYTES\"");
    if (!keys.contains("start") && !keys.contains("trigger")) {
      refuse(words_.where(), "this flow never starts; add \"start 0\" or a trigger");
    }
    if (id != 0) share_connection(id, keys.contains("msg"), flow);
    file_.traffic.flows.push_back(flow);
    file_.lines.push_back(words_.where());
  }

  void read_attribute(const std::string& key, Flow& flow) {
    if (key == "size") {
      flow.size = Bytes(number(key, 1, limits::kMessageSize.count()));
    } else if (key == "start") {
      flow.start = words_.parsed(words_.take_on_line("the start"), key,
                                 [](std::string_view word) { return parse_offset(word, "us"); });
    } else if (key == "trigger") {
      flow.waits_for = trigger_index(key);
    } else if (key == "send_done_trigger") {
      flow.fires_when_sent = trigger_index(key);
    } else if (key == "recv_done_trigger") {
      flow.fires_when_received = trigger_index(key);
    } else if (key == "prio") {
      number(key, 0, kLargestId);
      has_priorities_ = true;
    } else if (key == "msg") {
      if (words_.line_goes_on() && is_bare_number(words_.peek())) words_.take("");
    } else {
      refuse(words_.where(), "unknown word {}; {}", in_quotes(key),
             suggest(key, {"id", "start", "size", "trigger", "send_done_trigger",
                           "recv_done_trigger", "prio", "msg"}));
    }
  }

  void share_connection(std::int64_t id, bool is_message, Flow& flow) {
    std::vector<Flow>& flows = file_.traffic.flows;
    const auto [entry, added] = flow_ids_.emplace(id, flows.size());
    if (added) return;
    Flow& first = flows[entry->second];
    if (!is_message || first.src != flow.src || first.dst != flow.dst) {
      refuse(
          words_.where(),
          "id {} is used twice; renumber it, or mark messages between the same hosts with \"msg\"",
          id);
    }
    if (first.fires_when_received != kNoTrigger || flow.fires_when_received != kNoTrigger) {
      refuse(words_.where(),
             "messages that share a connection cannot have a recv_done_trigger; use "
             "send_done_trigger");
    }
    first.shares_with = flow.shares_with = entry->second;
  }

  void check_count(const std::string& what, std::int64_t found) const {
    const auto declared = declared_.find(what);
    if (declared == declared_.end() || declared->second.count == found) return;
    refuse(declared->second.where,
           "the header declares {} {}, but the file has {}; correct the count, or is the file cut "
           "short?",
           declared->second.count, what, found);
  }

  void check_triggers() {
    for (const auto& [id, index] : triggers_) {
      if (!defined_.contains(index)) {
        refuse(first_uses_[index],
               "trigger {0} is not defined; add a line like \"trigger id {0} oneshot\"", id);
      }
    }
    link_waiters(file_.traffic);
    const std::vector<Time> starts =
        earliest_starts(file_.traffic, {}, [](const Flow&, bool) { return Time{}; });
    for (std::size_t flow = 0; flow < starts.size(); ++flow) {
      if (starts[flow] == kNever) {
        refuse(file_.lines[flow],
               "this flow's trigger never fires often enough to start it; check what fires it");
      }
    }
  }

  Words words_;
  TrafficFile file_;
  std::map<std::string, Declared> declared_;
  std::map<std::int64_t, std::uint32_t> triggers_;
  std::vector<Where> first_uses_;
  std::set<std::uint32_t> defined_;
  std::map<std::int64_t, std::uint32_t> flow_ids_;
  std::int64_t failures_ = 0;
  bool has_priorities_ = false;
};

}  // namespace

bool is_htsim_traffic(const SourceFile& file) {
  for (Words words(file); !words.at_end(); words.skip_line()) {
    const std::string_view first = words.take("");
    if (same_name(first, "connections") ||
        (std::isdigit(first[0] & 0x7f) != 0 && first.find("->") != std::string_view::npos)) {
      return true;
    }
  }
  return false;
}

TrafficFile read_htsim_traffic(const SourceFile& file) { return MatrixReader(file).read(); }

}  // namespace weft
