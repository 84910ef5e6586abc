#include "packet/local_fabric.hpp"

#include "core/limits.hpp"
#include "packet/observers/port_counters.hpp"
#include "runtime/ideal.hpp"

namespace weft {

void StatsContext::trace(const Packet& packet, const TraceEvent& event) {
  const Address& address = extensions()[packet.extension].address;
  journeys.push_back({packet.src, packet.dst, packet.connection, packet.psn, packet.sent_at,
                      address.message, address.offset, event});
}

void StatsContext::count_loss(const Packet& packet, Time at, NodeId node, PortId port) {
  if (const auto fault = links_.culprit(graph_.ports(node)[port].link, at)) {
    losses[*fault].add(packet, at);
  }
}

LocalFabric::LocalFabric(const Scenario& scenario, const RunOptions& options, LinkHealth& health,
                         const std::function<NodeBinding(NodeId)>& bind,
                         std::vector<StatsContext*> contexts, Wake wake)
    : scenario_(scenario),
      contexts_(std::move(contexts)),
      wake_(std::move(wake)),
      costs_(make_path_costs(scenario)),
      connections_(scenario, costs_, options.traced_job,
                   options.real_headers || !options.captured_links.empty()),
      fabric_(scenario, connections_, bind) {
  if (options.telemetry) {
    recorder_.emplace(scenario_, health, [this](NodeId node) { return holds(node); });
    for (StatsContext* context : contexts_) {
      context->stats.collectives = CollectiveLog(limits::kLoggedCollectives);
    }
  }
  watch(options, bind);
}

void LocalFabric::set_condition(Time now, NodeId node, PortId port,
                                const PortCondition& condition) {
  if (holds(node)) fabric_.node(node).set_condition(now, port, condition);
  wake_(node, now);
}

void LocalFabric::install(NodeId node, std::shared_ptr<const Routes> routes) {
  fabric_.switch_at(node).install(std::move(routes));
}

void LocalFabric::steer(Time now, HostId host, const Avoidance& avoidance) {
  if (holds(host)) fabric_.host(host).nic().steer(now, &avoidance);
  wake_(host, now);
}

LocalFabric::PortLoad LocalFabric::port_load(NodeId node, PortId port) const {
  const Port& link = fabric_.port(node, port);
  return {link.sent(), link.rate()};
}

std::vector<LocalFabric::ConnectionLoad> LocalFabric::connection_loads(HostId host) const {
  const Nic& nic = fabric_.host(host).nic();
  std::vector<ConnectionLoad> loads;
  for (std::uint32_t connection = 0; connection < nic.connections(); ++connection) {
    const QueuePair& queue_pair = nic.queue_pair(connection);
    loads.push_back({queue_pair.header().dst, queue_pair.bytes_sent()});
  }
  return loads;
}

void LocalFabric::watch(const RunOptions& options, const std::function<NodeBinding(NodeId)>& bind) {
  for (std::size_t index = 0; index < scenario_.probes.size(); ++index) {
    const Probe& probe = scenario_.probes[index];
    if (!fabric_.has(probe.node)) continue;
    fabric_.observe(probe.node,
                    probes_.try_emplace(index, scenario_, probe, fabric_).first->second);
  }
  const Graph& graph = scenario_.graph;
  for (const LinkId link : options.captured_links) {
    for (const NodeId node : {graph.links()[link].a, graph.links()[link].b}) {
      if (!fabric_.has(node)) continue;
      const PortId port = graph.port_of(node, link);
      fabric_.observe(node, taps_.emplace_back(node, port, fabric_.port(node, port),
                                               scenario_.zoom ? scenario_.zoom->at : Time{},
                                               options.frames_captured, *bind(node).context));
    }
  }
}

void LocalFabric::sample(Time now, const InFlightLister& for_each_in_flight) {
  if (!recorder_) return;
  recorder_->sample(
      now, [&] { record_counters(scenario_, fabric_, now, for_each_in_flight, *recorder_); });
}

InTransit LocalFabric::read_links(Time now, const InFlightLister& for_each_in_flight) {
  sample(now, for_each_in_flight);
  InTransit on_links;
  for_each_in_flight([&](NodeId, const Packet& packet) { on_links.add_in_flight(packet); });
  return on_links;
}

Readings LocalFabric::read(Time now, const InTransit& on_links) {
  Readings readings;
  readings.in_transit = on_links;
  const Graph& graph = scenario_.graph;
  readings.ports.reserve(fabric_.ports());
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    for (std::size_t index = 0; fabric_.has(node) && index < graph.ports(node).size(); ++index) {
      const Port& port = fabric_.port(node, static_cast<PortId>(index));
      readings.ports.push_back(
          {node, static_cast<PortId>(index), port.read(now), port.fault_counters()});
      if (port.credits() != nullptr) {
        readings.in_transit.credits_out += port.credits()->outstanding();
      }
    }
  }
  for (const HostNode& host : fabric_.hosts()) {
    readings.nics.push_back(host.nic().counters());
    readings.in_transit.queued += host.nic().queued_packets();
    host.nic().append_repairs(readings.repairs);
  }
  for (const Switch& node : fabric_.switches()) readings.in_transit.queued += node.audit();
  readings.jobs = read_jobs(scenario_, now, [this](HostId host) {
    return holds(host) ? &fabric_.host(host).runtime() : nullptr;
  });
  read_contexts(readings);
  readings.probes.resize(scenario_.probes.size());
  for (auto& [index, probe] : probes_) readings.probes[index] = probe.take();
  for (LinkTap& tap : taps_) std::ranges::move(tap.take(), std::back_inserter(readings.capture));
  if (recorder_) readings.recordings.push_back(recorder_->take());
  return readings;
}

void LocalFabric::read_contexts(Readings& readings) const {
  readings.losses.resize(scenario_.faults.size());
  CollectiveLog collectives(limits::kLoggedCollectives);
  for (const StatsContext* context : contexts_) {
    for (std::size_t id = 0; id < readings.jobs.size(); ++id) {
      readings.jobs[id].tally.add(context->stats.jobs[id]);
    }
    for (std::size_t fault = 0; fault < readings.losses.size(); ++fault) {
      readings.losses[fault].merge(context->losses[fault]);
    }
    readings.journeys.insert(readings.journeys.end(), context->journeys.begin(),
                             context->journeys.end());
    collectives.merge(context->stats.collectives);
  }
  readings.collectives = collectives.entries();
  readings.collective_stride = collectives.stride();
}

}  // namespace weft
