#pragma once

#include "core/registry.hpp"
#include "topology/graph.hpp"

namespace weft {

/// Adds `custom`: any graph, as a list of links.
void add_custom_topology(Registry<Wiring>& topologies);

/// The `topology` of kind `custom` that builds this wiring, with the commonest cables as defaults.
Value custom_topology_keys(const Wiring& wiring);

/// `host3` or the name that the wiring gives.
std::string node_name(const Wiring& wiring, NodeId node);

}  // namespace weft
