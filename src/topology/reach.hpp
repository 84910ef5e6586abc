// Which hosts the healthy fabric joins.
#pragma once

#include <vector>

#include "topology/graph.hpp"

namespace weft {

/// Unlike its routes, this takes one pass over the links.
class Reach {
 public:
  explicit Reach(const Graph& graph);

  /// Hosts never forward.
  bool joins(HostId from, HostId to) const;

 private:
  const Graph& graph_;
  std::vector<NodeId> island_;  ///< of each node; a host is one by itself
};

/// The different sets of switches that hosts hang off. Each switch has a route to each.
std::int64_t count_edges(const Graph& graph);

}  // namespace weft
