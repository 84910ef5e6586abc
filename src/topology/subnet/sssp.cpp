// The balanced shortest paths of the engine `dfsssp`.
#include <numeric>

#include "topology/subnet/approach.hpp"
#include "topology/subnet/engines.hpp"

namespace weft {
namespace {

using Loads = std::vector<double>;  // by channel

/// Among the paths of fewest hops, each switch takes the one whose links carry the least.
void take_lightest_paths(const Graph& graph, const Approach& approach, HostId host,
                         const Loads& loads, std::vector<double>& weight, PortTables& tables) {
  for (const NodeId node : approach.order()) {
    // Of equal paths Dijkstra keeps the first that it finds: through the nearer next switch.
    const auto cost = [&](PortId, const Graph::End& end) {
      return graph.is_host(end.peer)
                 ? std::pair(0.0, 0.0)
                 : std::pair(loads[channel_of(graph, node, end)] + weight[end.peer],
                             weight[end.peer]);
    };
    const PortId port = tables.port(node, host) = approach.best_port(node, cost);
    weight[node] = cost(port, graph.ports(node)[port]).first;
  }
}

void add_demand(const Graph& graph, const PortTables& tables, const Demands::value_type& demand,
                double sign, Loads& loads) {
  const HostId host = demand.first;
  for (const auto& [source, share] : demand.second) {
    for (const Graph::End& first : graph.ports(source)) {
      for (NodeId node = first.peer;
           !graph.is_host(node) && tables.port(node, host) != PortTables::kNoPort;) {
        const Graph::End& end = graph.ports(node)[tables.port(node, host)];
        if (!graph.is_host(end.peer)) loads[channel_of(graph, node, end)] += sign * share;
        node = end.peer;
      }
    }
  }
}

Loads loads_of(const Graph& graph, const PortTables& tables, const Demands& demands) {
  Loads loads(2 * graph.links().size());
  for (const auto& demand : demands) add_demand(graph, tables, demand, 1, loads);
  return loads;
}

}  // namespace

PortTables sssp_tables(const Graph& graph, const std::vector<Rate>& capacity) {
  PortTables tables(graph);
  Approach approach(graph, capacity);
  Loads routes(2 * graph.links().size());
  std::vector<double> weight(graph.nodes());
  // OpenSM counts each switch's own management port as a source too.
  std::vector<double> own_sources(graph.nodes(), 1);
  for (HostId host = 0; host < graph.hosts(); ++host) {
    for (const Graph::End& end : graph.ports(host)) ++own_sources[end.peer];
  }
  std::vector<double> sources(graph.nodes());
  for (const HostId host : routing_order(graph)) {
    approach.aim_at(host);
    take_lightest_paths(graph, approach, host, routes, weight, tables);
    const std::vector<NodeId>& order = approach.order();
    for (const NodeId node : order) sources[node] = own_sources[node];
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
      const Graph::End& end = graph.ports(*node)[tables.port(*node, host)];
      routes[channel_of(graph, *node, end)] += sources[*node];
      sources[end.peer] += sources[*node];
    }
  }
  return tables;
}

PortTables rebalanced_tables(const Graph& graph, const std::vector<Rate>& capacity,
                             PortTables tables, const Demands& demands) {
  constexpr int kPasses = 3;
  Approach approach(graph, capacity);
  Loads loads = loads_of(graph, tables, demands);
  std::vector<double> weight(graph.nodes());
  for (int pass = 0; pass < kPasses; ++pass) {
    for (const auto& demand : demands) {
      add_demand(graph, tables, demand, -1, loads);
      approach.aim_at(demand.first);
      take_lightest_paths(graph, approach, demand.first, loads, weight, tables);
      add_demand(graph, tables, demand, 1, loads);
    }
  }
  return tables;
}

double congestion(const Graph& graph, const PortTables& tables, const Demands& demands) {
  const Loads loads = loads_of(graph, tables, demands);
  return std::inner_product(loads.begin(), loads.end(), loads.begin(), 0.0);
}

}  // namespace weft
