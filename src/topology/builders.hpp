// Builds the graph that a scenario's `topology` describes, and finds its nodes and links by name.
#pragma once

#include "core/param.hpp"
#include "settings/registry.hpp"
#include "settings/value.hpp"
#include "topology/graph.hpp"

namespace weft {

/// The scenario's `topology` key.
Param topology_param();

Graph build_graph(const Value& topology);

/// The keys `link` and `index`, which pick links.
Params link_selector_params();
std::vector<LinkId> select_links(const Graph& graph, const Value& selector);

NodeId find_node(const Graph& graph, const Value& name);

/// Adds `star`, `leaf-spine`, `fat-tree`, `clos` and `rail`.
void add_clos_topologies(Registry<Wiring>& topologies);

/// Adds `custom`: any graph, as a list of links.
void add_custom_topology(Registry<Wiring>& topologies);

/// The `topology` of kind `custom` that builds this wiring, with the commonest cables as defaults.
Value custom_topology_keys(const Wiring& wiring);

/// `host3` or the name that the wiring gives.
std::string node_name(const Wiring& wiring, NodeId node);

}  // namespace weft
