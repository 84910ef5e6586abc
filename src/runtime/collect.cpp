#include "runtime/collect.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/limits.hpp"
#include "runtime/coordinator.hpp"
#include "runtime/ideal.hpp"
#include "runtime/straggler.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

template <class Measure>
Spread spread_of(const std::vector<FlowResult>& flows, Measure measure) {
  std::vector<double> samples;
  for (const FlowResult& flow : flows) {
    if (flow.completed()) samples.push_back(std::invoke(measure, flow));
  }
  if (samples.empty()) return {};
  std::ranges::sort(samples);
  const auto quantile = [&](double share) {
    return samples[static_cast<std::size_t>(nearest_rank(share, std::ssize(samples)))];
  };
  const double mean =
      std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
  return {samples.front(), quantile(0.01), std::clamp(mean, samples.front(), samples.back()),
          quantile(0.5),   quantile(0.95), quantile(0.99),
          samples.back()};
}

double fct_us(const FlowResult& flow) { return in_us(flow.completion_time()); }

std::vector<SizeClass> slowdown_by_size(const std::vector<FlowResult>& flows) {
  std::map<Bytes, std::vector<FlowResult>> classes;
  for (const FlowResult& flow : flows) {
    if (!flow.completed()) continue;
    Bytes up_to = 1_KB;
    while (up_to < flow.record.bytes / flow.record.messages) up_to = up_to * 10;
    classes[up_to].push_back(flow);
  }
  std::vector<SizeClass> list;
  list.reserve(classes.size());
  for (const auto& [up_to, members] : classes) {
    list.push_back({up_to, std::ssize(members), spread_of(members, &FlowResult::slowdown)});
  }
  return list;
}

Time ideal_of(const FlowRecord& flow, const EmptyFabric& empty) {
  const Bytes carried = std::max(flow.bytes - flow.spared, 0_B);
  if (flow.messages <= 1) return empty.completion(flow.src, flow.dst, carried);
  return empty.connection(flow.src, flow.dst, carried, flow.bursts);
}

std::vector<FlowResult> collect_flows(const JobReadings& job, const EmptyFabric& empty) {
  std::vector<FlowResult> flows;
  flows.reserve(job.flows.size());
  for (const RankReading& rank : job.ranks) {
    for (const FlowRecord& record : std::span(job.flows).subspan(rank.first_flow, rank.flows)) {
      const Time ideal = ideal_of(record, empty);
      flows.push_back({record, ideal,
                       record.messages <= 1 ? ideal
                                            : empty.completion(record.src, record.dst,
                                                               record.bytes / record.messages)});
    }
  }
  return flows;
}

RankOutcome outcome_of(const JobReadings& job, const RankReading& rank) {
  RankOutcome outcome{rank.record.computing, {}};
  for (const FlowRecord& flow : std::span(job.flows).subspan(rank.first_flow, rank.flows)) {
    outcome.flow_times.push_back(flow.end == kNever ? kNever : flow.end - flow.start);
  }
  return outcome;
}

Stop why_stopped(const FinishedRun& run, const JobProgress& progress) {
  if (run.cut_short) return run.cut_short;
  if (progress.failure) return progress.failure;
  if (run.interrupted) return {Stop::Cause::interrupted};
  if (run.coordinator.end() != kNever) return {Stop::Cause::background};
  if (run.stopped_at < run.scenario.until) return {Stop::Cause::horizon};
  return {Stop::Cause::until, {}, run.scenario.until};
}

void add_bandwidth(JobResult& result, const Job& job) {
  const std::int64_t iterations = std::ssize(result.iterations);
  if (iterations == 0) return;
  const Time elapsed = std::accumulate(result.iterations.begin(), result.iterations.end(), Time{});
  const BandwidthBasis basis = job.workload->bandwidth_basis();
  const Time communicating = elapsed - job.repetition.compute * iterations;
  result.algbw_gbytes =
      basis.size.real() * static_cast<double>(iterations) / communicating.real() * 1e3;
  result.busbw_gbytes = result.algbw_gbytes * basis.factor;
}

JobResult collect_job(const FinishedRun& run, const PathCosts& costs, JobId id,
                      JobReadings& readings, Time end, std::span<const PortResult> ports) {
  const Job& job = run.scenario.jobs[id];
  const JobProgress& progress = run.coordinator.progress(id);
  const EmptyFabric empty(run.scenario, costs, job);
  JobResult result;
  result.name = job.name;
  result.kind = job.kind;
  result.background = job.background;
  result.collective = job.workload->is_collective();
  result.completed = progress.completed();
  if (!result.completed) result.stop = why_stopped(run, progress);
  result.start = std::min(progress.start, end);
  result.time = std::max(std::min(progress.settled, end) - result.start, Time{});
  result.ideal =
      readings.ideal ? *readings.ideal : job.workload->ideal(empty, job.repetition.iterations);
  Time last_end = progress.start;
  for (const Time iteration_end : progress.iteration_ends) {
    result.iterations.push_back(iteration_end - std::exchange(last_end, iteration_end));
  }
  add_bandwidth(result, job);
  result.flows = collect_flows(readings, empty);
  result.bytes = readings.tally.unlisted;
  for (const FlowResult& flow : result.flows) result.bytes += flow.record.bytes;
  result.fct_us = spread_of(result.flows, fct_us);
  result.goodput_gbps = spread_of(result.flows, &FlowResult::goodput_gbps);
  result.task_ends = std::move(readings.task_ends);
  result.figures = job.workload->figures(result.iterations, [&](std::size_t rank) {
    RankOutcome outcome = outcome_of(readings, readings.ranks[rank]);
    outcome.task_ends = result.task_ends_of(rank);
    return outcome;
  });
  result.by_size = slowdown_by_size(result.flows);
  for (const RankReading& rank : readings.ranks) result.ranks.push_back(rank.record);
  if (result.collective) {
    result.straggler = find_straggler(run.scenario, job, result, result.ranks, ports);
  }
  result.delivered = std::move(readings.tally.delivered);
  result.packet_latency = readings.tally.arrivals.latency;
  result.reorder_distance = readings.tally.arrivals.reorder_distance;
  return result;
}

std::vector<TenantResult> collect_tenants(const Scenario& scenario,
                                          const std::vector<JobResult>& jobs) {
  std::vector<TenantResult> tenants;
  for (const std::string& name : scenario.tenants.names()) tenants.push_back({name});
  if (tenants.empty()) return tenants;
  for (HostId host = 0; host < scenario.graph.hosts(); ++host) {
    if (const auto index = scenario.tenants.of(host)) ++tenants[*index].hosts;
  }
  std::vector<std::vector<FlowResult>> flows(tenants.size());
  for (const JobResult& job : jobs) {
    for (const FlowResult& flow : job.flows) {
      const auto index = scenario.tenants.of(flow.record.src);
      if (!index) continue;
      TenantResult& tenant = tenants[*index];
      if (tenant.jobs.empty() || tenant.jobs.back() != job.name) tenant.jobs.push_back(job.name);
      ++tenant.flows;
      tenant.bytes += flow.record.bytes;
      tenant.retransmits += flow.record.retransmits;
      flows[*index].push_back(flow);
    }
  }
  for (std::size_t index = 0; index < tenants.size(); ++index) {
    tenants[index].fct_us = spread_of(flows[index], fct_us);
    tenants[index].goodput_gbps = spread_of(flows[index], &FlowResult::goodput_gbps);
  }
  return tenants;
}

}  // namespace

std::vector<JobReadings> read_jobs(const Scenario& scenario, Time now,
                                   const std::function<const Host*(HostId)>& host_of) {
  std::vector<JobReadings> jobs(scenario.jobs.size());
  for (std::size_t id = 0; id < jobs.size(); ++id) {
    JobReadings& job = jobs[id];
    const std::vector<HostId>& hosts = scenario.jobs[id].workload->hosts();
    for (std::uint32_t rank = 0; rank < hosts.size(); ++rank) {
      const Host* const host = host_of(hosts[rank]);
      if (host == nullptr) continue;
      const JobRank& member = host->rank_in(static_cast<JobId>(id));
      const std::size_t first = job.flows.size();
      job.tally.unlisted += member.append_records(job.flows);
      job.ranks.push_back({rank, member.record(now), first, job.flows.size() - first});
      if (std::vector<Time> ends = member.task_ends(); !ends.empty()) {
        job.task_ends[rank] = std::move(ends);
      }
    }
  }
  return jobs;
}

Results collect_results(const FinishedRun& run, const PathCosts& costs,
                        std::vector<JobReadings>& jobs, std::vector<PortResult> ports,
                        std::span<const NicCounters> nics) {
  Results results;
  results.simulated = std::min(run.coordinator.end(), run.stopped_at);
  results.interrupted = run.interrupted;
  results.ports = std::move(ports);
  for (const PortResult& port : results.ports) results.counters.add(port.counters);
  for (const NicCounters& nic : nics) results.counters.add(nic);
  for (const auto& [end, counts] : run.control.health.read_fec(run.stopped_at)) {
    results.counters.fec_corrected += counts.corrected();
    results.counters.fec_uncorrectable += counts.uncorrectable;
  }
  results.counters.table_updates = run.control.table_updates;
  for (std::size_t id = 0; id < jobs.size(); ++id) {
    results.checked += jobs[id].tally.checked;
    results.corrupt += jobs[id].tally.corrupt;
    results.jobs.push_back(collect_job(run, costs, static_cast<JobId>(id), jobs[id],
                                       results.simulated, results.ports));
  }
  results.completed = std::ranges::all_of(
      results.jobs, [](const JobResult& job) { return job.completed || job.background; });
  results.drains = run.control.drains;
  results.tenants = collect_tenants(run.scenario, results.jobs);
  return results;
}

}  // namespace weft
