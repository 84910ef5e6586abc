// The forwarding tables that a scenario states, in place of those that an engine would compute.
#pragma once

#include "settings/value.hpp"
#include "topology/routes.hpp"

namespace weft {

/// Refuses tables in which a route loops, ends at another host, or breaks off.
PortTables given_tables(const Graph& graph, const Value& rows);

}  // namespace weft
