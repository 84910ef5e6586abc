// Reads the cabling of an InfiniBand fabric from what `ibnetdiscover` prints.
#include <algorithm>
#include <array>
#include <set>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "import/cabling/ib_dump.hpp"
#include "import/cabling/readers.hpp"
#include "telemetry/infiniband_names.hpp"
#include "telemetry/infiniband_rates.hpp"

namespace weft {
namespace {

/// From the first `open` to the `close` after it. Empty if there is none.
std::string_view between(std::string_view text, char open, char close) {
  const std::size_t start = text.find(open);
  if (start == std::string_view::npos) return {};
  const std::size_t end = text.find(close, start + 1);
  return end == std::string_view::npos ? "" : text.substr(start + 1, end - start - 1);
}

/// Descriptions may hold quotes themselves.
std::string description_in(std::string_view comment) {
  const std::size_t start = comment.find('"');
  const std::size_t end = comment.rfind('"');
  return start == end ? "" : std::string(trimmed(comment.substr(start + 1, end - start - 1)));
}

bool starts_record(const std::vector<std::string>& words) {
  return words.size() >= 3 && is_digits(words[1]) && words[2].starts_with('"') &&
         std::ranges::count(std::array{"switch", "ca", "hca", "rt"}, lower_case(words[0])) > 0;
}

/// From a word such as "4xNDR".
std::optional<Rate> rate_in(std::string_view comment) {
  for (const std::string& word : words_of(lower_case(comment.substr(comment.rfind('"') + 1)))) {
    const std::size_t times = word.find('x');
    if (times > 2 || !is_digits(word.substr(0, times))) continue;
    const std::optional<Rate> lane = infiniband_lane_rate(word.substr(times + 1));
    const int lanes = std::stoi(word.substr(0, times));
    if (lane && lanes > 0) return *lane * lanes;
  }
  return std::nullopt;
}

/// The first LID in the text, and the port's GUID, which stands in parentheses.
void add_aliases(const std::string& id, std::string_view port, std::string_view text,
                 IbDump& dump) {
  std::set<std::string>& aliases = dump.aliases[id];
  if (id.size() > 2 && id[1] == '-') aliases.insert(guid_name(id.substr(2)));
  if (!between(port, '(', ')').empty()) aliases.insert(guid_name(between(port, '(', ')')));
  const std::vector<std::string> words = words_of(text);
  const auto lid = std::ranges::find(words, "lid");
  if (words.end() - lid > 1) aliases.insert("lid" + lid[1]);
}

void read_port_line(std::string_view line, const std::string& owner, const Where& where,
                    IbDump& dump) {
  const std::size_t hash = std::min(line.find('#'), line.size());
  const std::string_view cable = line.substr(0, hash);
  const std::string peer(between(cable, '"', '"'));
  const std::string port(between(cable, '[', ']'));
  const std::string peer_port(between(cable.substr(cable.rfind('"') + 1), '[', ']'));
  if (owner.empty()) {
    refuse(where, "this port has no Switch or Ca line above it; is the start of the file missing?");
  }
  if (peer.empty() || !is_digits(port) || !is_digits(peer_port)) {
    refuse(where, "a port's line reads like [1] \"S-0002c90200400000\"[7]; is this one cut short?");
  }
  const std::string_view comment = line.substr(hash);
  add_aliases(owner, cable.substr(0, cable.find('"')), comment.substr(0, comment.find('"')), dump);
  add_aliases(peer, cable.substr(cable.rfind('"')), comment.substr(comment.rfind('"') + 1), dump);
  IbNode& node = dump.nodes[peer];
  if (!node.has_record) node = {description_in(line.substr(hash)), peer.starts_with("S-"), false};
  dump.cables.push_back({owner, port, peer, peer_port, where, rate_in(line.substr(hash))});
}

IbDump read_dump(const SourceFile& file) {
  IbDump dump;
  std::string owner;
  const Where source = file.where();
  file.for_each_line([&](std::string_view line, int number) {
    const std::vector<std::string> words = words_of(line);
    if (starts_record(words)) {
      owner = between(line, '"', '"');
      const std::string_view comment = line.substr(std::min(line.find('#'), line.size()));
      const std::string description = description_in(comment);
      add_aliases(owner, "", comment.substr(comment.rfind('"') + 1), dump);
      dump.nodes[owner] = {comment.empty() ? owner : description, same_name(words[0], "switch"),
                           true};
    } else if (!words.empty() && words[0].starts_with('[') &&
               is_digits(between(words[0], '[', ']'))) {
      read_port_line(line, owner, source.at_line(number), dump);
    }
  });
  if (dump.cables.empty()) {
    refuse(file.where(file.text.size()), "the dump has no cables; is it cut short?");
  }
  return dump;
}

bool is_sharp_engine(const IbNode& node) {
  return !node.is_switch &&
         lower_case(node.description).find("aggregation node") != std::string::npos;
}

std::string wanted_name(const std::string& id, const IbNode& node) {
  if (is_factory_description(node.description)) return usable_name(id);
  if (node.is_switch) return usable_name(described_switch(node.description));
  return usable_name(described_adapter(node.description));
}

/// By id. Nodes that share a description keep their ids behind it, so that none are merged.
std::map<std::string, std::size_t> add_nodes(const IbDump& dump, CablePlan& plan, Draft& draft) {
  std::map<std::string, int> uses;
  for (const auto& [id, node] : dump.nodes) ++uses[lower_case(wanted_name(id, node))];
  std::map<std::string, std::size_t> added;
  std::vector<std::string> unrecorded;
  std::size_t unnamed = 0;
  for (const auto& [id, node] : dump.nodes) {
    if (is_sharp_engine(node)) continue;
    std::string name = wanted_name(id, node);
    if (uses[lower_case(name)] > 1) name += '-' + id;
    if (is_factory_description(node.description)) ++unnamed;
    if (!node.has_record) unrecorded.push_back(name);
    added[id] =
        plan.node(name, node.is_switch ? CablePlan::Role::forwarder : CablePlan::Role::host);
    if (const auto aliases = dump.aliases.find(id); aliases != dump.aliases.end()) {
      std::ranges::copy(aliases->second, std::back_inserter(plan.nodes[added[id]].aliases));
    }
  }
  if (added.size() < dump.nodes.size()) {
    draft.note("Left out: {}. That is a switch's SHARP engine, and no host.",
               count_of(dump.nodes.size() - added.size(), "aggregation node"));
  }
  if (unnamed > 0) {
    draft.note("Called by their GUIDs, as their descriptions name nothing: {}.",
               count_of(unnamed, "node"));
  }
  if (!unrecorded.empty()) {
    draft.warn(
        "the dump may be partial: it has no record of {}, so only the cables that lead there are "
        "known",
        some_of(unrecorded));
  }
  return added;
}

}  // namespace

bool is_ibnetdiscover(const SourceFile& file) {
  return file.any_line([](std::string_view line) {
    return line.find('"') != std::string::npos && starts_record(words_of(line));
  });
}

void read_ibnetdiscover(const SourceFile& file, CablePlan& plan, Draft& draft) {
  add_ib_dump(read_dump(file), plan, draft);
}

void add_ib_dump(const IbDump& dump, CablePlan& plan, Draft& draft) {
  const std::map<std::string, std::size_t> nodes = add_nodes(dump, plan, draft);
  for (const IbCable& cable : dump.cables) {
    if (!nodes.contains(cable.near) || !nodes.contains(cable.far)) continue;
    plan.connect({{nodes.at(cable.near), cable.near_port},
                  {nodes.at(cable.far), cable.far_port},
                  cable.where,
                  cable.rate},
                 draft);
  }
  if (plan.wires.empty()) {
    refuse(dump.cables[0].where, "only aggregation nodes are cabled; is the dump whole?");
  }
  plan.infiniband = true;
}

}  // namespace weft
