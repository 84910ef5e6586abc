#include "topology/reach.hpp"

#include <boost/pending/disjoint_sets.hpp>
#include <set>

namespace weft {

Reach::Reach(const Graph& graph) : graph_(graph), island_(graph.nodes()) {
  boost::disjoint_sets_with_storage<> islands(graph.nodes());
  for (const Link& link : graph.links()) {
    if (!graph.is_host(link.a) && !graph.is_host(link.b)) {
      islands.union_set(std::size_t{link.a}, std::size_t{link.b});
    }
  }
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    island_[node] = static_cast<NodeId>(islands.find_set(std::size_t{node}));
  }
}

bool Reach::joins(HostId from, HostId to) const {
  for (const Graph::End& out : graph_.nic_ports(from)) {
    if (out.peer == graph_.servers().nic_of(to)) return true;
    if (graph_.is_host(out.peer)) continue;
    for (const Graph::End& in : graph_.nic_ports(to)) {
      if (island_[in.peer] == island_[out.peer]) return true;
    }
  }
  return false;
}

std::int64_t count_edges(const Graph& graph) {
  std::set<std::set<NodeId>> edges;
  for (HostId host = 0; host < graph.hosts(); ++host) {
    std::set<NodeId> attached;
    for (const Graph::End& end : graph.ports(host)) {
      if (!graph.is_host(end.peer)) attached.insert(end.peer);
    }
    edges.insert(std::move(attached));
  }
  return std::ssize(edges);
}

}  // namespace weft
