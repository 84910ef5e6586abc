// Shares the nodes among threads, and finds how long a window can be.
#pragma once

#include <vector>

#include "scenario/scenario.hpp"

namespace weft {

/// The thread of each node. Hosts are dealt in runs, and each switch follows the tier below it, so
/// that most packets stay on their thread.
std::vector<unsigned> partition_nodes(const Graph& graph, unsigned threads);

/// The least time in which one node can affect another.
Time lookahead(const Scenario& scenario);

/// How long the engine's windows can be.
struct Grouping {
  /// The least time in which one node can affect another outside its group.
  Time lookahead;
  Time lookahead_within;
  /// The nodes that shorter links join, each list rising. Usually there are none.
  std::vector<std::vector<NodeId>> groups;
};

Grouping group_nodes(const Scenario& scenario);

/// As many as the cores, if each would have enough to do.
unsigned useful_threads(const Scenario& scenario);

}  // namespace weft
