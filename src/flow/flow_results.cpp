#include "flow/flow_results.hpp"

#include <cmath>

namespace weft {
namespace {

/// Even where nothing contends, whole messages are not quite packets.
constexpr double kLeastMargin = 0.005;

double margin_of(const JobResult& job, JobId id, const Activities& activities,
                 const Corrections& corrections, Time now) {
  if (job.time == Time{}) return 0;
  const auto [doubt, in_use] = corrections.doubt_of(id, now);
  Time computing;
  for (const RankRecord& rank : job.ranks) computing = std::max(computing, rank.computing);
  // Activities that hide behind computing may be slower without any effect.
  const Time exposed = std::min(in_use, std::max(job.time - computing, in_use.scaled(doubt)));
  double picoseconds = doubt * exposed.real() + 2 * std::sqrt(activities.loss_variance()[id]);
  for (const Stalls& of_fault : activities.stalls()) picoseconds += 0.1 * of_fault.doubt.real();
  return picoseconds / job.time.real();
}

}  // namespace

std::vector<PortResult> port_results(const Graph& graph, const std::vector<Bytes>& sent,
                                     Bytes frame) {
  std::vector<PortResult> ports;
  ports.reserve(sent.size());
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    for (PortId port = 0; port < graph.ports(node).size(); ++port) {
      PortCounters counters;
      counters.tx_bytes = sent[ports.size()];
      counters.tx_packets = divide_up(counters.tx_bytes.count(), frame.count());
      ports.push_back({node, port, counters, {}});
    }
  }
  return ports;
}

void add_flow_results(const Scenario& scenario, const Activities& activities,
                      const Corrections& corrections, Time now, Results& results) {
  for (const Fault& fault : scenario.faults) {
    const Stalls& of_fault = activities.stalls()[results.faults.size()];
    FaultResult& result = results.faults.emplace_back(
        FaultResult{fault.name, fault.kind, fault.description, fault.at});
    result.connections_hit = of_fault.connections;
    if (of_fault.stalled == 0) result.recovery = std::max(of_fault.recovered - fault.at, Time{});
  }
  double margin = 0;
  JobId id = 0;
  for (const JobResult& job : results.jobs) {
    if (!job.background) {
      margin = std::max(margin, margin_of(job, id, activities, corrections, now));
    }
    ++id;
  }
  results.engine = {EngineKind::flow, std::ceil((kLeastMargin + margin) * 1000) / 1000};
  results.counters.are_of_packets = false;
}

void record_loads(const Scenario& scenario, const Capacities& capacities,
                  const std::vector<Bytes>& sent, Recorder& recorder) {
  const Graph& graph = scenario.graph;
  PortIndex index = 0;
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    for (PortId port = 0; port < graph.ports(node).size(); ++port, ++index) {
      recorder.add(Metric::tx_bytes, node, port, sent[index].count());
      recorder.add(Metric::tx_packets, node, port,
                   divide_up(sent[index].count(), scenario.largest_frame.count()));
      if (const PortCondition* fault = capacities.condition(index)) {
        recorder.read_link(node, port, fault->up, fault->rate, capacities.link_downs(index));
      }
    }
  }
}

void keep_to_loads(Telemetry& telemetry) {
  for (const Metric metric : all_metrics()) {
    const bool is_known = metric <= Metric::rx_packets || metric >= Metric::steps ||
                          (metric >= Metric::link_up && metric <= Metric::fec_uncorrectable &&
                           metric != Metric::crc_errors);
    if (!is_known) telemetry[metric].covers_all = false;
  }
}

}  // namespace weft
