#include "switch/forwarding_table.hpp"

namespace weft {

void ForwardingTable::install(const Routes& routes, NodeId node, std::span<const PortSetup> ports) {
  edge_of_host_ = routes.edge_of_host();
  table_ = routes.table(node);
  hops_.clear();
  attached_.clear();
  const auto next_id = [this] { return static_cast<std::uint32_t>(hops_.size()); };
  for (const HopSet& set : routes.sets(node)) hops_.push_back({next_id(), set.ports});
  for (std::size_t port = 0; port < ports.size(); ++port) {
    if (ports[port].peer >= edge_of_host_.size()) continue;
    const auto [entry, added] = attached_.emplace(ports[port].peer, next_id());
    if (added) hops_.push_back({next_id(), {}});
    hops_[entry->second].ports.push_back(static_cast<PortId>(port));
  }
}

}  // namespace weft
