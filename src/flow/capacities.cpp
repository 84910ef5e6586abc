#include "flow/capacities.hpp"

#include <cmath>
#include <numeric>

#include "flow/bundles.hpp"
#include "scenario/link_buffers.hpp"

namespace weft {

Capacities::Capacities(const Scenario& scenario, bool has_bundles, MaxMin& solver)
    : scenario_(scenario), solver_(solver), alike_(scenario.graph.nodes()) {
  const Graph& graph = scenario.graph;
  std::iota(alike_.begin(), alike_.end(), 0);
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    for (PortId port = 0; port < graph.ports(node).size(); ++port) {
      bundle_of_.push_back(solver.add_resource(healthy_capacity(node, port)));
      const bool leads_to_host = graph.is_host(graph.ports(node)[port].peer);
      const Place in_switch = leads_to_host ? Place::to_host : Place::between_switches;
      places_.push_back(graph.is_host(node) ? Place::from_host : in_switch);
    }
  }
  if (has_bundles) {
    alike_ = find_alike_nodes(scenario);
    std::vector<std::vector<PortIndex>> bundles(ports());
    PortIndex next = 0;
    for (const std::uint32_t bundle : find_bundles(scenario, alike_)) {
      bundles[bundle].push_back(next++);
    }
    for (const std::vector<PortIndex>& members : bundles) {
      if (members.size() < 2) continue;
      double total = 0;
      for (const PortIndex port : members) total += capacity(port);
      const Resource bundle = solver.add_resource(total);
      places_.push_back(Place{places_[members[0]]});
      for (const PortIndex port : members) bundle_of_[port] = bundle;
    }
  }
  first_nvlink_ = static_cast<Resource>(solver.resources());
  for (HostId end = 0; has_servers(graph.servers()) && end < 2 * graph.hosts(); ++end) {
    solver.add_resource(flow_rate(graph.servers().nvlink_rate));
  }
}

double Capacities::healthy_capacity(NodeId node, PortId port) const {
  const Graph& graph = scenario_.graph;
  const Graph::End& end = graph.ports(node)[port];
  const Cable& cable = graph.cable(end);
  const Bytes frame = scenario_.largest_frame;
  Rate rate = cable.rate;
  if (scenario_.credits() && scenario_.credits()->buffer) {
    const Rate one_lane = credit_loop(scenario_, node, end.peer, cable, frame).rate;
    rate = std::min(rate, one_lane * scenario_.lanes_per_class);
  }
  const bool has_tunnel =
      !scenario_.tenants.names().empty() && !graph.is_host(node) && !graph.is_host(end.peer);
  rate = std::min(rate, cable.rate.scaled(std::min(bus_share(node), bus_share(end.peer))));
  return flow_rate(rate) * (has_tunnel ? 1 - kTunnelHeader / frame : 1);
}

void Capacities::set_condition(NodeId node, PortId port, const PortCondition& condition) {
  Touched& touched = touched_[port_index(scenario_.graph, node, port)];
  touched = {node, port, condition,
             touched.downs + (touched.condition.up && !condition.up ? 1 : 0)};
}

void Capacities::apply_conditions() {
  const Graph& graph = scenario_.graph;
  for (const auto& [index, touched] : touched_) {
    const Graph::End& end = graph.ports(touched.node)[touched.port];
    const PortCondition& own = touched.condition;
    const PortCondition* far = condition(port_index(graph, end.peer, end.peer_port));
    const double sending = flow_rate(own.rate) * own.feed * bus_share(touched.node);
    const double taking =
        flow_rate(graph.cable(end).rate) * bus_share(end.peer) * (far == nullptr ? 1 : far->intake);
    const double healthy = healthy_capacity(touched.node, touched.port);
    solver_.set_capacity(index, own.up ? std::min({healthy, sending, taking}) : 0);
  }
}

std::vector<Bytes> Capacities::bytes_by_port(std::span<const double> carried) const {
  std::vector<double> sprayed(carried.begin(), carried.begin() + first_nvlink_);
  for (PortIndex port = 0; port < ports(); ++port) sprayed[bundle_of_[port]] -= carried[port];
  std::vector<Bytes> bytes;
  bytes.reserve(ports());
  for (PortIndex port = 0; port < ports(); ++port) {
    const Resource bundle = bundle_of_[port];
    const double share = bundle == port ? 0 : capacity(port) / solver_.capacity(bundle);
    bytes.emplace_back(std::llround(carried[port] + std::max(sprayed[bundle], 0.0) * share));
  }
  return bytes;
}

std::int64_t Capacities::link_downs(PortIndex port) const {
  const auto found = touched_.find(port);
  return found == touched_.end() ? 0 : found->second.downs;
}

}  // namespace weft
