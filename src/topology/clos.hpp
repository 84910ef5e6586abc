#pragma once

#include "core/registry.hpp"
#include "topology/graph.hpp"

namespace weft {

/// Adds `star`, `leaf-spine`, `fat-tree`, `clos` and `rail`.
void add_clos_topologies(Registry<Wiring>& topologies);

}  // namespace weft
