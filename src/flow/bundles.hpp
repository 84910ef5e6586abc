// Finds the links that routing treats as equal, so that sprayed traffic can load them as one.
#pragma once

#include <vector>

#include "scenario/scenario.hpp"

namespace weft {

/// Switches are alike if they have the same cables to switches that are alike, and the same hosts.
/// A link that a fault may touch is like no other. Gives each node the lowest that is like it.
std::vector<NodeId> find_alike_nodes(const Scenario& scenario);

/// For each port of the graph, the number of its bundle: the ports that lead from alike nodes to
/// alike nodes by the same cable.
std::vector<std::uint32_t> find_bundles(const Scenario& scenario, const std::vector<NodeId>& alike);

}  // namespace weft
