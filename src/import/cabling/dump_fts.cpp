// Reads the switches' forwarding tables from `dump_fts` or `ibroute`, and puts them in weft's
// terms.
#include <fmt/ranges.h>

#include <algorithm>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "import/cabling/readers.hpp"
#include "telemetry/infiniband_names.hpp"
#include "topology/builders.hpp"

namespace weft {
namespace {

/// Empty if the line has none.
std::string guid_in(std::string_view line) {
  const std::size_t label = line.find("guid 0x");
  if (label == std::string_view::npos) return "";
  line.remove_prefix(label + 7);
  return guid_name(line.substr(0, line.find_first_not_of("0123456789abcdefABCDEF")));
}

class TableJoiner {
 public:
  TableJoiner(const CablePlan& plan, const Wiring& wiring) : plan_(plan), hosts_(wiring.hosts) {
    for (std::size_t node = 0; node < plan.nodes.size(); ++node) {
      for (const std::string& alias : plan.nodes[node].aliases) nodes_[alias] = node;
    }
    for (HostId host = 0; host < hosts_; ++host) {
      host_of_[*plan.find(node_name(wiring, host))] = host;
    }
    for (const CablePlan::Wire& wire : plan.wires) {
      for (const CablePlan::End* end : {&wire.a, &wire.b}) ports_[end->node].push_back(end->port);
    }
  }

  std::optional<std::size_t> node_called(const std::string& alias) const {
    const auto found = nodes_.find(alias);
    return found == nodes_.end() ? std::nullopt : std::optional(found->second);
  }

  /// The switch's name, and for each host the position of a link among the switch's own.
  std::string row(std::size_t node, const CablePlan::ForwardingTable& table) {
    std::vector<std::string> cells(hosts_, "-");
    const std::vector<std::string>& ports = ports_[node];
    for (const auto& [destination, port] : table.ports) {
      const std::optional<std::size_t> target = node_called(destination);
      if (!target || !host_of_.contains(*target) || cells[host_of_[*target]] != "-") continue;
      const auto cabled = std::ranges::find(ports, port);
      if (cabled == ports.end()) {
        refuse(table.where,
               "{} sends to {} by port {}, which has no cable; take both dumps at the same time",
               plan_.nodes[node].name, plan_.nodes[*target].name, port);
      }
      cells[host_of_[*target]] = std::to_string(cabled - ports.begin());
    }
    return fmt::format("{} {}", plan_.nodes[node].name, fmt::join(cells, " "));
  }

 private:
  const CablePlan& plan_;
  std::uint32_t hosts_;
  std::map<std::string, std::size_t> nodes_;
  std::map<std::size_t, HostId> host_of_;
  std::map<std::size_t, std::vector<std::string>> ports_;
};

}  // namespace

bool is_dump_fts(const SourceFile& file) { return file.contains("Unicast lids ["); }

void read_dump_fts(const SourceFile& file, CablePlan& plan, Draft& /*draft*/) {
  constexpr long kNoRoute = 255;
  bool is_unicast = false;
  file.for_each_line([&](std::string_view line, int number) {
    const std::vector<std::string> words = words_of(line);
    if (words.size() < 2) return;
    if (words[0] == "Multicast") is_unicast = false;
    if (words[0] == "Unicast") {
      is_unicast = true;
      if (guid_in(line).empty()) throw BadText("this heading has no GUID; is the line wrapped?");
      plan.tables.push_back({guid_in(line), file.where().at_line(number)});
    }
    if (!is_unicast || !words[0].starts_with("0x") || !is_digits(words[1])) return;
    const long port = std::strtol(words[1].c_str(), nullptr, 10);
    if (port == kNoRoute) return;
    // A GUID outlasts a restart of the subnet manager, and a LID need not.
    const std::string guid = guid_in(line);
    plan.tables.back().ports.emplace_back(
        guid.empty() ? fmt::format("lid{}", std::strtol(words[0].c_str(), nullptr, 16)) : guid,
        std::to_string(port));
  });
}

void import_forwarding_tables(const CablePlan& plan, const Wiring& wiring, Draft& draft) {
  TableJoiner joiner(plan, wiring);
  std::map<std::string, std::string> rows;
  for (const CablePlan::ForwardingTable& table : plan.tables) {
    const std::optional<std::size_t> node = joiner.node_called(table.guid);
    if (!node) {
      refuse(table.where, "the cabling has no switch {}; take both dumps on the same fabric",
             table.guid);
    }
    if (!rows.emplace(plan.nodes[*node].name, joiner.row(*node, table)).second) {
      refuse(table.where, "this is a second table of {}; import one dump", plan.nodes[*node].name);
    }
  }
  Value::List listed;
  for (const std::string& name : wiring.switch_names) {
    if (!rows.contains(name)) {
      refuse(plan.tables.back().where, "no table is of the switch {}; is the dump cut short?",
             name);
    }
    listed.emplace_back(rows[name]);
  }
  draft.at("switch.routing") =
      map_of({{"kind", std::string("subnet-manager")}, {"tables", listed}});
  draft.note(
      "The routes are those of the {} in the dump. It does not show adaptive routing; if the "
      "fabric has that, import the cabling alone.",
      count_of(listed.size(), "forwarding table"));
}

}  // namespace weft
