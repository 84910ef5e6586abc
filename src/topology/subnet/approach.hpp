// The switches that can reach one host, nearest first.
#pragma once

#include <vector>

#include "topology/routes.hpp"

namespace weft {

class Approach {
 public:
  Approach(const Graph& graph, const std::vector<Rate>& capacity)
      : graph_(graph), capacity_(capacity), distance_(graph.nodes()) {}

  /// Those to which it has a link that is up. They come first in `order()`.
  std::vector<NodeId> switches_of(HostId host) const;
  /// Quick when the host hangs off the same switches as the last one.
  void aim_at(HostId host);

  const std::vector<NodeId>& order() const { return order_; }
  bool is_up(const Graph::End& end) const { return capacity_[end.link] > Rate{}; }
  bool is_nearer(NodeId node, const Graph::End& end) const {
    return is_up(end) &&
           (graph_.is_host(end.peer) ? end.peer == host_ : distance_[end.peer] < distance_[node]);
  }

  /// Of the ports that lead nearer, the first with the least `cost(port, end)`.
  template <class Cost>
  PortId best_port(NodeId node, Cost cost) const {
    const std::span<const Graph::End> ports = graph_.ports(node);
    PortId best = PortTables::kNoPort;
    decltype(cost(best, ports[0])) least{};
    for (std::size_t index = 0; index < ports.size(); ++index) {
      if (!is_nearer(node, ports[index])) continue;
      const auto own = cost(static_cast<PortId>(index), ports[index]);
      if (best != PortTables::kNoPort && own >= least) continue;
      best = static_cast<PortId>(index);
      least = own;
    }
    return best;
  }

 private:
  const Graph& graph_;
  const std::vector<Rate>& capacity_;
  HostId host_ = 0;
  std::vector<NodeId> attached_;
  std::vector<NodeId> order_;
  std::vector<int> distance_;
};

/// The order in which OpenSM routes to hosts: switch by switch, the one with the most hosts first.
/// Taken by number, the hosts of one rail would all be dealt the same uplink.
std::vector<HostId> routing_order(const Graph& graph);

/// Numbers the two directions of every link.
inline std::size_t channel_of(const Graph& graph, NodeId from, const Graph::End& end) {
  return 2 * std::size_t{end.link} + (graph.links()[end.link].a == from ? 0 : 1);
}

}  // namespace weft
