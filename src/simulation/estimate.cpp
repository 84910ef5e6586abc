#include "simulation/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"
#include "flow/flow_network.hpp"
#include "packet/backlog.hpp"
#include "scenario/subnet.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

// Fitted to the runs of docs/performance.md, on the machine named there.
constexpr double kSecondsPerHop = 0.08e-6;
constexpr double kSecondsPerMessage = 0.3e-6;
constexpr double kSecondsPerPort = 3e-6;
/// Past this many ports the nodes no longer fit the processor's caches.
constexpr double kPortsInCache = 6000;

// Fitted to the peak memory of runs like those in tests/cli/test_scale.py.
constexpr double kFixedBytes = 17e6;
constexpr double kBytesPerPort = 550;
constexpr double kBytesPerHost = 1500;
constexpr double kBytesPerSetting = 500;
constexpr double kBytesPerJob = 80e3;
constexpr double kBytesPerTask = 250;
constexpr double kBytesPerIteration = 100;
constexpr double kBytesPerConnection = 1800;
constexpr double kBytesPerPath = 300;
constexpr double kBytesPerSprayedPath = 600;
constexpr double kBytesPerEntropy = 12;
constexpr double kBytesPerFlowRecord = 480;
constexpr double kBytesPerQueuedPacket = 75;
constexpr double kBytesPerPacketOnLink = 90;
constexpr double kBytesPerTrackedPacket = 80;
constexpr double kBytesPerPortSample = 120;
constexpr double kBytesPerSavedPort = 1000;
constexpr double kSureShare = 0.6;

/// The links on a longest path, if the fabric is a tree.
double hops(const Graph& graph) { return 2.0 * std::max(std::ranges::max(graph.heights()), 1); }

double ports_of(const Graph& graph) { return 2.0 * static_cast<double>(graph.links().size()); }

double count_settings(const Value& value) {
  double count = 1;
  if (value.is<Value::List>()) {
    for (const Value& item : value.items()) count += count_settings(item);
  } else if (value.is<Value::Map>()) {
    for (const Value::Entry& entry : value.entries()) count += count_settings(entry.value);
  }
  return count;
}

/// A connection has a path for each plane that it uses.
double connection_bytes(const Scenario& scenario, const JobLoad& load) {
  const HostId host = load.job->workload->hosts()[0];
  const Transport& transport = scenario.nic_config(*load.job, host).transport;
  const auto paths = static_cast<double>(scenario.graph.nic_ports(host).size());
  return load.connections * (kBytesPerConnection +
                             paths * (transport.make_spray ? kBytesPerSprayedPath : kBytesPerPath));
}

/// A spraying connection keeps a state for each entropy value once a packet has met congestion,
/// as most do that send more than a few.
double entropy_bytes(const Scenario& scenario, const JobLoad& load) {
  constexpr double kPacketsToMeetCongestion = 8;
  const HostId host = load.job->workload->hosts()[0];
  if (!scenario.nic_config(*load.job, host).transport.make_spray) return 0;
  const Value& own =
      scenario.settings["jobs"].items()[static_cast<std::size_t>(load.job - scenario.jobs.data())]
                                       ["transport"]["entropies"];
  const Value& nics =
      scenario.nics.variants[scenario.nics.variant_of[host]].keys["transport"]["entropies"];
  const Value& entropies = own.given() ? own : nics;
  const std::int64_t values = entropies.given() ? parse_integer(entropies.text()) : 256;
  return std::min(load.connections, load.packets / kPacketsToMeetCongestion) *
         static_cast<double>(values) * kBytesPerEntropy;
}

double job_bytes(const Scenario& scenario, const JobLoad& load) {
  const Workload& workload = *load.job->workload;
  const Volume volume = workload.volume();
  double bytes = kBytesPerJob + volume.tasks * kBytesPerTask +
                 load.iterations * kBytesPerIteration + connection_bytes(scenario, load) +
                 entropy_bytes(scenario, load);
  if (!workload.is_collective()) {
    bytes += volume.messages * std::ceil(load.iterations) * kBytesPerFlowRecord;
  }
  if (scenario.verify) return bytes + volume.verify_memory;
  return workload.carries_bytes() ? bytes + 4 * volume.bytes : bytes;
}

double telemetry_bytes(const Scenario& scenario, double seconds) {
  const Sampling& sampling = scenario.sampling;
  const double ports = ports_of(scenario.graph);
  const auto most = static_cast<double>(most_samples(scenario));
  const double samples = std::min(most, 2 + seconds / (sampling.interval.value_or(5_us) / 1_s));
  return ports * (kBytesPerSavedPort + samples * kBytesPerPortSample);
}

/// Its cost follows the tasks and the connections, and not the bytes.
RunEstimate estimate_flows(const Scenario& scenario) {
  // Fitted to the jobs of docs/engines.md.
  constexpr double kSecondsPerTask = 0.25e-6;
  constexpr double kSecondsPerFlow = 4e-6;
  constexpr double kSecondsPerConnection = 1e-6;
  constexpr double kBytesPerRank = 6000;
  constexpr double kBytesPerListed = 350;
  const double ports = ports_of(scenario.graph);
  // A sample builds the whole fabric for packets.
  const double fabric =
      kFixedBytes + 2.0 * static_cast<double>(route_entries(scenario)) + ports * kBytesPerPort;
  RunEstimate estimate{scenario.packets, ports * kSecondsPerPort * 4, fabric, 0,
                       kSureShare * fabric / 2};
  double end = 0;
  for (const JobLoad& load : job_loads(scenario)) {
    const Workload& workload = *load.job->workload;
    const Volume volume = workload.volume();
    const double flows = volume.messages * std::ceil(load.iterations);
    const double listed = std::min<double>(volume.connections, 2 * limits::kListedConnections);
    estimate.seconds += volume.tasks_run * load.iterations * kSecondsPerTask +
                        flows * kSecondsPerFlow + volume.connections * kSecondsPerConnection;
    estimate.memory_bytes += kBytesPerJob + volume.tasks * kBytesPerTask +
                             static_cast<double>(workload.hosts().size()) * kBytesPerRank +
                             listed * kBytesPerListed + flows * kBytesPerFlowRecord;
    end = std::max(end, load.end_seconds);
  }
  const double zoomed =
      scenario.zoom ? scenario.packets * std::min(scenario.zoom->length / 1_s / end, 1.0) : 0;
  estimate.seconds +=
      (most_sampled_packets(scenario) + zoomed) * hops(scenario.graph) * kSecondsPerHop;
  estimate.memory_bytes_with_out = estimate.memory_bytes + telemetry_bytes(scenario, end);
  return estimate;
}

}  // namespace

RunEstimate estimate_run(const Scenario& scenario) {
  if (scenario.engine == EngineKind::flow) return estimate_flows(scenario);
  const Graph& graph = scenario.graph;
  const double ports = ports_of(graph);
  const double fabric = kFixedBytes + 2.0 * static_cast<double>(route_entries(scenario)) +
                        ports * kBytesPerPort + graph.hosts() * kBytesPerHost;
  RunEstimate estimate{
      .memory_bytes = fabric + count_settings(scenario.settings) * kBytesPerSetting,
      .least_memory_bytes = kSureShare * fabric};
  const std::vector<JobLoad> loads = job_loads(scenario);
  const double path = hops(graph);
  double work = 0;
  double end = 0;
  for (const JobLoad& load : loads) {
    estimate.packets += load.packets;
    // Each message draws at least one ACK.
    work += (load.packets + load.messages) * path * kSecondsPerHop +
            (load.messages + load.nvlink_messages) * kSecondsPerMessage;
    end = std::max(end, load.end_seconds);
    estimate.memory_bytes += job_bytes(scenario, load);
    if (scenario.until == kNever && !load.job->background) {
      estimate.least_memory_bytes += kSureShare * connection_bytes(scenario, load);
    }
  }
  const double cache_penalty = 1 + 0.1 * std::max(std::log2(ports / kPortsInCache), 0.0);
  estimate.seconds = work * cache_penalty + ports * kSecondsPerPort;

  const Backlog backlog = expected_backlog(scenario, loads);
  estimate.memory_bytes += backlog.queued * kBytesPerQueuedPacket +
                           backlog.on_links * kBytesPerPacketOnLink +
                           backlog.tracked * kBytesPerTrackedPacket;
  estimate.memory_bytes_with_out = estimate.memory_bytes + telemetry_bytes(scenario, end);
  if (scenario.sampling.interval || scenario.sampling.samples) {
    estimate.memory_bytes = estimate.memory_bytes_with_out;
  }
  return estimate;
}

}  // namespace weft
