#include "studies/job_figures.hpp"

#include <algorithm>

#include "core/spelling.hpp"
#include "report/figures.hpp"
#include "scenario/layers.hpp"

namespace weft {
namespace {

std::optional<double> longest_recovery_us(const Results& results) {
  if (results.faults.empty()) return std::nullopt;
  Time longest;
  for (const FaultResult& fault : results.faults) {
    if (!fault.recovery) return std::nullopt;
    longest = std::max(longest, *fault.recovery);
  }
  return in_us(longest);
}

double flow_slowdown(const JobResult& job, double share) {
  std::vector<double> slowdowns;
  for (const FlowResult& flow : job.flows) {
    if (flow.completed() && flow.ideal > Time{}) slowdowns.push_back(flow.slowdown());
  }
  if (slowdowns.empty()) return 0;
  const auto quantile = slowdowns.begin() + nearest_rank(share, std::ssize(slowdowns));
  std::ranges::nth_element(slowdowns, quantile);
  return *quantile;
}

std::string first_failure(const Results& results, JobId chosen) {
  const JobResult* failed = &results.jobs[chosen];
  for (const JobResult& job : results.jobs) {
    if (failed->completed && !job.background) failed = &job;
  }
  if (!failed->completed) {
    return fmt::format("job {} did not finish: {}", in_quotes(failed->name), failed->stop.text());
  }
  if (results.corrupt == 0_B) return "";
  return fmt::format("verify found {} corrupt bytes", with_commas(results.corrupt.count()));
}

}  // namespace

JobId choose_job(const Scenario& scenario, const std::string& name) {
  if (scenario.jobs.empty()) {
    refuse(scenario.settings.where(),
           "there are no jobs to time; add one, like jobs: [{{kind: allreduce, size: 64MiB}}]");
  }
  const auto job = std::ranges::find_if(scenario.jobs, [&name](const Job& candidate) {
    return name.empty() ? !candidate.background : candidate.name == name;
  });
  if (job == scenario.jobs.end()) {
    refuse(Where("--job " + printable(name)), "no job has that name; {}",
           suggest(name, job_names(scenario.settings["jobs"])));
  }
  return static_cast<JobId>(job - scenario.jobs.begin());
}

std::int64_t later_seed(std::int64_t seed, std::size_t steps) {
  constexpr std::uint64_t kLargest = std::numeric_limits<std::int64_t>::max();
  return static_cast<std::int64_t>((static_cast<std::uint64_t>(seed) + steps) & kLargest);
}

CostRates cost_rates(const Scenario& scenario, JobId job) {
  return cost_rates(scenario.settings, scenario.jobs[job].workload->hosts().size());
}

void JobFigures::add_recurrence(const Recurrence& parts, const Job& job) {
  recurring_us = parts.recurring_us / static_cast<double>(job.repetition.iterations);
  once_us = parts.once_us;
  onset_us = parts.onset_us;
}

JobFigures job_figures(const Scenario& scenario, const Results& results, JobId job) {
  const JobResult& result = results.jobs[job];
  return {.seed = scenario.seed,
          .failure = first_failure(results, job),
          .time_us = in_us(result.time),
          .ideal_us = in_us(result.ideal),
          .busbw_gbytes = result.busbw_gbytes,
          .p99_flow_us = result.fct_us.p99,
          .p50_flow_slowdown = flow_slowdown(result, 0.5),
          .p99_flow_slowdown = flow_slowdown(result, 0.99),
          .p99_packet_us = in_us(Time(result.packet_latency.quantile(0.99))),
          .communication_share = communication_share(scenario.jobs[job], result),
          .margin = results.engine.margin,
          .recovery_us = longest_recovery_us(results),
          .counters = results.counters,
          .of_kind = result.figures};
}

std::vector<double> samples_of(const std::vector<JobFigures>& runs, double JobFigures::*figure) {
  std::vector<double> values;
  values.reserve(runs.size());
  for (const JobFigures& run : runs) values.push_back(run.*figure);
  return values;
}

}  // namespace weft
