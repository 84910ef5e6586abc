#include "scenario/cabling.hpp"

namespace weft {

std::vector<PortSetup> port_setups(const Scenario& scenario, NodeId node) {
  const Graph& graph = scenario.graph;
  const auto pipeline = [&](NodeId from, NodeId to) {
    return (graph.is_host(from) ? scenario.nics[from].latency : Time{}) +
           (graph.is_host(to) ? scenario.nics[to].latency : scenario.switch_config(to).latency);
  };
  std::vector<PortSetup> ports;
  for (const Graph::End& end : graph.ports(node)) {
    const Cable& cable = graph.cable(end);
    ports.push_back({end.peer, end.peer_port, cable.rate, cable.delay, pipeline(node, end.peer),
                     pipeline(end.peer, node)});
  }
  return ports;
}

}  // namespace weft
