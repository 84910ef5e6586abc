#include "scenario/job_load.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>

namespace weft {
namespace {

/// One iteration of a job, from time 0.
JobLoad iteration_of(const Scenario& scenario, const Job& job) {
  const Graph& graph = scenario.graph;
  const Workload& workload = *job.workload;
  const Framing& framing = scenario.nic_config(job, workload.hosts()[0]).framing;
  JobLoad load{.job = &job, .iterations = 1};
  double bytes = 0;
  workload.for_each_message([&](const Messages& messages) {
    if (share_server(graph, messages.from, messages.to)) {
      load.nvlink_messages += messages.count;
      return;
    }
    const Bytes part(divide_up(messages.size.count(), job.queue_pairs));
    load.messages += messages.count * job.queue_pairs;
    load.packets += messages.count * job.queue_pairs * static_cast<double>(framing.packets(part));
    bytes += messages.count * messages.size.real();
  });
  Time last_start;
  tsl::robin_map<std::uint64_t, double> received;
  workload.for_each_burst([&](const Burst& burst) {
    last_start = std::max(last_start, burst.start);
    if (share_server(graph, burst.from, burst.to)) return;
    load.connections += burst.connections * job.queue_pairs;
    load.burst_bytes += burst.size.real();
    received[mix(burst.to)] += burst.size.real();
  });
  double busiest = 0;
  for (const auto& host : received) busiest = std::max(busiest, host.second);
  const double sending = bytes * busiest / std::max(load.burst_bytes, 1.0) /
                         bytes_per_second(graph.total_rate(workload.hosts()[0]));
  constexpr Time kRoundTrip = 10_us;
  load.end_seconds = std::max(sending, last_start / 1_s) +
                     (job.repetition.compute + job.repetition.barrier + kRoundTrip) / 1_s;
  return load;
}

void repeat(JobLoad& load, double times) {
  for (double* total : {&load.iterations, &load.packets, &load.messages, &load.nvlink_messages}) {
    *total *= times;
  }
  load.end_seconds = load.start_seconds + (load.end_seconds - load.start_seconds) * times;
}

/// Moves a job that waits for another behind it.
void place_in_time(std::vector<JobLoad>& loads) {
  std::vector<bool> placed(loads.size());
  for (std::size_t first = 0; first < loads.size(); ++first) {
    std::vector<std::size_t> waiting;
    for (std::optional<std::size_t> id = first; id && !placed[*id]; id = loads[*id].job->after) {
      placed[*id] = true;
      waiting.push_back(*id);
    }
    for (; !waiting.empty(); waiting.pop_back()) {
      JobLoad& load = loads[waiting.back()];
      const std::optional<JobId> after = load.job->after;
      load.start_seconds = std::max(load.job->start / 1_s, after ? loads[*after].end_seconds : 0);
      load.end_seconds += load.start_seconds;
    }
  }
}

}  // namespace

std::vector<JobLoad> job_loads(const Scenario& scenario) {
  std::vector<JobLoad> loads;
  for (const Job& job : scenario.jobs) {
    repeat(loads.emplace_back(iteration_of(scenario, job)),
           static_cast<double>(job.repetition.iterations));
  }
  place_in_time(loads);
  double end = 0;
  for (const JobLoad& load : loads) {
    if (!load.job->background) end = std::max(end, load.end_seconds);
  }
  end = std::min(end, scenario.until / 1_s);
  for (JobLoad& load : loads) {
    if (load.end_seconds <= end) continue;
    repeat(load, std::max(end - load.start_seconds, 0.0) / (load.end_seconds - load.start_seconds));
    if (load.iterations == 0) load.connections = load.burst_bytes = 0;
  }
  return loads;
}

double expected_packets(const Scenario& scenario, const Job& job) {
  return iteration_of(scenario, job).packets * static_cast<double>(job.repetition.iterations);
}

double expected_packets(const Scenario& scenario) {
  double packets = 0;
  for (const JobLoad& load : job_loads(scenario)) packets += load.packets;
  return packets;
}

std::size_t most_samples(const Scenario& scenario) {
  if (scenario.sampling.samples) return static_cast<std::size_t>(*scenario.sampling.samples);
  const auto ports = static_cast<double>(2 * scenario.graph.links().size());
  if (scenario.sampling.interval) {
    return static_cast<std::size_t>(std::clamp(4e6 / ports, 4., 2000.));
  }
  return static_cast<std::size_t>(
      std::clamp(std::clamp(scenario.packets / 16, 5e4, 1e6) / ports, 4., 200.));
}

}  // namespace weft
