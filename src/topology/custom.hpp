#pragma once

#include "core/registry.hpp"
#include "topology/graph.hpp"

namespace weft {

/// Adds `custom`: any graph, as a list of links.
void add_custom_topology(Registry<Wiring>& topologies);

}  // namespace weft
