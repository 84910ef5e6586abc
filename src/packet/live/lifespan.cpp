#include "packet/live/lifespan.hpp"

#include <algorithm>

#include "packet/cabling.hpp"

namespace weft {
namespace {

std::vector<LinkId> sorted_links(const Graph& graph, NodeId node) {
  std::vector<LinkId> links;
  for (const Graph::End& end : graph.ports(node)) links.push_back(end.link);
  std::ranges::sort(links);
  return links;
}

bool takes_down(const Fault& fault, const std::vector<LinkId>& links) {
  std::vector<LinkId> down = fault.links;
  std::ranges::sort(down);
  if (fault.kind == "switch-down") return down == links;
  return fault.kind == "plane-down" && std::ranges::includes(down, links);
}

Time longest_flight(const Scenario& scenario, NodeId node) {
  Time longest;
  for (const PortTerms& port : port_terms(scenario, node)) {
    longest = std::max(longest, flight_time(scenario, port));
  }
  return longest + 1_ps;
}

}  // namespace

Time flight_time(const Scenario& scenario, const PortTerms& port) {
  return wire_time(scenario.largest_frame, port.rate) + port.delay + port.pipeline_in;
}

Lifespan lifespan_from(const Scenario& scenario, NodeId node, Time begins) {
  Lifespan life{begins};
  if (scenario.graph.is_host(node)) return life;
  const std::vector<LinkId> links = sorted_links(scenario.graph, node);
  for (const Fault& fault : scenario.faults) {
    if (fault.at == kNever || !takes_down(fault, links)) continue;
    const Time ends = std::max(fault.at, begins) + longest_flight(scenario, node);
    if (ends < fault.until && ends < life.ends) life = {begins, ends, fault.until};
  }
  return life;
}

Fault fault_of_killing(const Scenario& scenario, NodeId node) {
  const std::string name = scenario.graph.name(node);
  Fault fault;
  fault.name = name + " killed";
  fault.kind = "switch-down";
  fault.description = "killed switch " + name + " is down";
  fault.at = kNever;
  fault.links = sorted_links(scenario.graph, node);
  fault.down = true;
  return fault;
}

}  // namespace weft
