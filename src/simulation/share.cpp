#include "simulation/share.hpp"

#include "core/limits.hpp"

namespace weft {

void Bookkeeper::trace(const Packet& packet, const TraceEvent& event) {
  journeys.push_back({packet.src, packet.dst, packet.connection, packet.psn, packet.sent_at,
                      extensions()[packet.extension].address, event});
}

void Bookkeeper::count_loss(const Packet& packet, Time at, NodeId node, PortId port) {
  if (const auto fault = links_.culprit(graph_.ports(node)[port].link, at)) {
    losses[*fault].add(packet, at);
  }
}

Share::Share(const Scenario& scenario, const RunOptions& options, const LinkStates& links,
             const std::function<Seating(NodeId)>& seat, std::vector<Bookkeeper*> keepers,
             FaultDriver::Wake wake)
    : scenario_(scenario),
      keepers_(std::move(keepers)),
      costs_(make_path_costs(scenario)),
      connections_(scenario, costs_, options.traced_job,
                   options.real_headers || !options.captured_links.empty()),
      fabric_(scenario, connections_, seat),
      faults_(scenario, links, fabric_, std::move(wake)) {
  watch(options, seat);
}

void Share::watch(const RunOptions& options, const std::function<Seating(NodeId)>& seat) {
  if (options.telemetry) {
    recorder_.emplace(scenario_, fabric_, faults_.health());
    for (Bookkeeper* keeper : keepers_) {
      keeper->ledger.collectives = CollectiveLog(limits::kLoggedCollectives);
    }
  }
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
      fabric_.observe(node, taps_.emplace_back(node, port, fabric_.port(node, port).setup(),
                                               options.frames_captured, *seat(node).context));
    }
  }
}

void Share::sample(Time now, const InFlightLister& for_each_in_flight) {
  if (recorder_) recorder_->sample(now, for_each_in_flight);
}

Readings Share::read(Time now, const InFlightLister& for_each_in_flight) {
  Readings readings;
  const Graph& graph = scenario_.graph;
  readings.ports.reserve(fabric_.ports());
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    for (std::size_t index = 0; fabric_.has(node) && index < graph.ports(node).size(); ++index) {
      const Port& port = fabric_.port(node, static_cast<PortId>(index));
      readings.ports.push_back(
          {node, static_cast<PortId>(index), port.read(now), port.fault_counters()});
      if (port.credits() != nullptr) readings.books.credits_out += port.credits()->outstanding();
    }
  }
  for (const Host& host : fabric_.hosts()) {
    readings.nics.push_back(host.nic().counters());
    readings.books.queued += host.nic().queued_packets();
    host.nic().append_repairs(readings.repairs);
  }
  for (const Switch& node : fabric_.switches()) readings.books.queued += node.audit();
  for_each_in_flight([&](NodeId, const Packet& packet) { readings.books.add_in_flight(packet); });
  read_jobs(now, readings);
  read_keepers(readings);
  readings.probes.resize(scenario_.probes.size());
  for (auto& [index, probe] : probes_) readings.probes[index] = probe.take();
  for (LinkTap& tap : taps_) std::ranges::move(tap.take(), std::back_inserter(readings.capture));
  sample(now, for_each_in_flight);
  if (recorder_) readings.recordings.push_back(recorder_->take());
  return readings;
}

void Share::read_jobs(Time now, Readings& readings) const {
  for (std::size_t id = 0; id < scenario_.jobs.size(); ++id) {
    JobReadings& job = readings.jobs.emplace_back();
    const std::vector<HostId>& hosts = scenario_.jobs[id].workload->hosts();
    for (std::uint32_t rank = 0; rank < hosts.size(); ++rank) {
      if (!fabric_.has(hosts[rank])) continue;
      const JobRank& member = fabric_.host(hosts[rank]).rank_in(static_cast<JobId>(id));
      const std::size_t first = job.flows.size();
      member.append_records(job.flows);
      job.ranks.push_back({rank, member.record(now), first, job.flows.size() - first});
    }
  }
}

void Share::read_keepers(Readings& readings) const {
  readings.losses.resize(scenario_.faults.size());
  CollectiveLog collectives(limits::kLoggedCollectives);
  for (const Bookkeeper* keeper : keepers_) {
    for (std::size_t id = 0; id < readings.jobs.size(); ++id) {
      add_tally(readings.jobs[id].tally, keeper->ledger.jobs[id]);
    }
    for (std::size_t fault = 0; fault < readings.losses.size(); ++fault) {
      readings.losses[fault].merge(keeper->losses[fault]);
    }
    readings.journeys.insert(readings.journeys.end(), keeper->journeys.begin(),
                             keeper->journeys.end());
    collectives.merge(keeper->ledger.collectives);
  }
  readings.collectives = collectives.entries();
  readings.collective_stride = collectives.stride();
}

}  // namespace weft
