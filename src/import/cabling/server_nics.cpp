// Gives an Ethernet server a host for each of its like NICs, as InfiniBand's dumps do by
// themselves.
#include <algorithm>

#include "core/tally.hpp"
#include "import/cabling/cable_plan.hpp"

namespace weft {

void split_servers(CablePlan& plan, Draft& draft) {
  // Two or three links are usually a bond, or lead to storage.
  constexpr std::size_t kFewestNics = 4;
  if (plan.infiniband || plan.gpus_per_server > 0) return;
  std::map<std::size_t, std::map<Rate, std::vector<CablePlan::End*>>> servers;
  for (CablePlan::Wire& wire : plan.wires) {
    for (CablePlan::End* end : {&wire.a, &wire.b}) {
      const CablePlan::Node& node = plan.nodes[end->node];
      if (node.role == CablePlan::Role::host && node.name.find('/') == std::string::npos) {
        servers[end->node][wire.rate.value_or(Rate{})].push_back(end);
      }
    }
  }
  std::set<std::size_t> parted;
  std::vector<std::string> names;
  for (const auto& [server, by_rate] : servers) {
    const auto like = std::ranges::max_element(
        by_rate, {}, [](const auto& nics) { return std::pair(nics.second.size(), nics.first); });
    if (like->second.size() < kFewestNics) continue;
    parted.insert(server);
    const std::string name = names.emplace_back(plan.nodes[server].name);
    for (std::size_t index = 0; index < like->second.size(); ++index) {
      CablePlan::End& end = *like->second[index];
      const std::string nic = end.port.empty() ? std::to_string(index) : end.port;
      end.node = plan.node(fmt::format("{}/{}", name, nic), CablePlan::Role::host);
    }
  }
  if (names.empty()) return;
  draft.note(
      "These servers have four or more like NICs, so each NIC is a host with a GPU of its own: {}.",
      some_of(names));
  const std::size_t others = std::erase_if(plan.wires, [&](const CablePlan::Wire& wire) {
    return parted.contains(wire.a.node) || parted.contains(wire.b.node);
  });
  if (others > 0) draft.note("Left out: {} of theirs at other speeds.", count_of(others, "cable"));
}

}  // namespace weft
