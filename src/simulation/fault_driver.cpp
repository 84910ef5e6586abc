#include "simulation/fault_driver.hpp"

#include <set>

namespace weft {

FaultDriver::FaultDriver(const Scenario& scenario, const LinkStates& states, Fabric& fabric,
                         Wake wake)
    : scenario_(scenario), states_(states), fabric_(fabric), wake_(std::move(wake)) {
  for (const Fault& fault : scenario.faults) {
    for (const Time time : {fault.at, fault.until}) {
      if (time == kNever) continue;
      agenda_.emplace(time, [this, &fault, time] { change_links(fault, time); });
    }
  }
  if (scenario.manager()) return;
  std::set<Time> delays;
  for (const auto& variant : scenario.switches.variants) delays.insert(variant.config.convergence);
  for (const Time seen : states.capacity_changes()) {
    for (const Time delay : delays) {
      agenda_.emplace(seen + delay, [this, seen, delay] { converge(seen, delay); });
    }
  }
}

void FaultDriver::advance(Time now) {
  while (next_change() <= now) agenda_.extract(agenda_.begin()).mapped()();
}

void FaultDriver::change_links(const Fault& fault, Time now) {
  const Graph& graph = scenario_.graph;
  for (const LinkId link : fault.links) {
    for (const NodeId node : {graph.links()[link].a, graph.links()[link].b}) {
      fabric_.node(node).set_condition(now, graph.port_of(node, link),
                                       states_.condition(link, node, now));
      wake_(node, now);
    }
  }
}

void FaultDriver::converge(Time seen, Time delay) {
  const Graph& graph = scenario_.graph;
  const auto routes = std::make_shared<const Routes>(graph, states_.capacity(seen));
  for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) {
    if (scenario_.switch_config(node).convergence == delay) fabric_.switch_at(node).install(routes);
  }
}

}  // namespace weft
