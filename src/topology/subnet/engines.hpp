// The routing engines of a subnet manager. All keep to paths of fewest hops. `capacity` has 0 for
// links that are down.
#pragma once

#include <map>

#include "topology/routes.hpp"

namespace weft {

/// For each destination, how much each source sends to it, as a share of all that the source sends.
using Demands = std::map<HostId, std::vector<std::pair<HostId, double>>>;

/// Each switch takes, host by host, the port that has the fewest hosts so far. Routes in
/// `previous` that are still up and minimal stay.
PortTables minhop_tables(const Graph& graph, const std::vector<Rate>& capacity,
                         const PortTables* previous = nullptr);

/// Each host gets one path down from the top, and every switch routes up to meet it.
PortTables ftree_tables(const Graph& graph, const std::vector<Rate>& capacity);
/// Whether every link joins two neighbouring levels.
bool is_tree(const Graph& graph);

/// Host by host, the paths that carry the fewest routes so far.
PortTables sssp_tables(const Graph& graph, const std::vector<Rate>& capacity);
/// Moves the routes to the hosts in `demands` onto the paths that carry the least of them.
PortTables rebalanced_tables(const Graph& graph, const std::vector<Rate>& capacity,
                             PortTables tables, const Demands& demands);
/// The sum of the squares of the loads that the demands put on the links between switches.
double congestion(const Graph& graph, const PortTables& tables, const Demands& demands);

/// Splits the routes into at most `most` layers without a credit loop. False if that takes more,
/// and then the last layer has loops.
bool assign_layers(const Graph& graph, PortTables& tables, unsigned most);

}  // namespace weft
