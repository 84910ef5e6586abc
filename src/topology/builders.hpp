#pragma once

#include "core/param.hpp"
#include "core/value.hpp"
#include "topology/graph.hpp"

namespace weft {

/// The scenario's `topology` key.
Param topology_param();

Graph build_graph(const Value& topology);

/// The keys `link` and `index`, which pick links.
Params link_selector_params();
std::vector<LinkId> select_links(const Graph& graph, const Value& selector);

NodeId find_node(const Graph& graph, const Value& name);

}  // namespace weft
