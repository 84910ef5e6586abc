#include "switch/forwarding_table.hpp"

namespace weft {

ForwardingTable::ForwardingTable(const Routes& routes, NodeId node,
                                 std::span<const PortState> ports)
    : edge_of_host_(routes.edge_of_host()), table_(routes.table(node)) {
  const auto next_id = [this] { return static_cast<std::uint32_t>(hops_.size()); };
  for (const HopSet& set : routes.sets(node)) {
    NextHops hops{next_id(), {}};
    for (std::size_t i = 0; i < set.ports.size(); ++i) {
      if (!ports[set.ports[i]].up) continue;
      hops.ports.push_back(set.ports[i]);
      if (!set.weights.empty()) hops.weights.push_back(set.weights[i]);
    }
    hops_.push_back(std::move(hops));
  }
  for (std::size_t port = 0; port < ports.size(); ++port) {
    if (ports[port].peer >= edge_of_host_.size()) continue;
    const auto [entry, added] = attached_.emplace(ports[port].peer, next_id());
    if (added) hops_.push_back({next_id(), {}});
    if (ports[port].up) hops_[entry->second].ports.push_back(static_cast<PortId>(port));
  }
}

}  // namespace weft
