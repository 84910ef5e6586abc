// Puts the iterations that were left out back into the results.
#include "studies/extrapolate/extrapolate.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/ideal.hpp"
#include "scenario/scenario.hpp"

namespace weft {
namespace {

void insert_iterations(std::vector<Time>& iterations, const Cuts& cuts) {
  for (const Extrapolation::Stretch& stretch : cuts.stretches) {
    const std::int64_t count = stretch.iterations;
    const auto first = iterations.insert(iterations.begin() + stretch.first,
                                         static_cast<std::size_t>(count), stretch.length / count);
    // The picoseconds that the division leaves over, so that the iterations add up to the job.
    std::for_each_n(first, stretch.length.count() % count, [](Time& time) { time += 1_ps; });
  }
}

double speed_of(HostId host, const Scenario& full, Time time) {
  double speed = 1;
  for (const Fault& fault : full.faults) {
    if (fault.host == host && fault.is_active(time)) speed *= fault.feed;
  }
  return std::max(speed, kSlowestHost);
}

/// A rank computes the same in each iteration, at the speed that its host then has. Of the rest of
/// the time it is occupied for the share that was simulated.
void expand_rank(RankRecord& rank, HostId host, const JobResult& simulated, const Scenario& full,
                 const Cuts& cuts) {
  const Time healthy = (rank.computing - rank.held_back) / std::ssize(simulated.iterations);
  const double sending =
      (rank.occupied - rank.computing) / std::max(simulated.time - rank.computing, 1_ps);
  for (const Extrapolation::Stretch& stretch : cuts.stretches) {
    const Time needed = healthy * stretch.iterations;
    const Time computing =
        std::min(needed.scaled(1 / speed_of(host, full, stretch.start)), stretch.length);
    rank.computing += computing;
    rank.held_back += std::max(computing - needed, Time{});
    rank.occupied += computing + (stretch.length - computing).scaled(sending);
  }
}

/// A job that stopped unfinished has also sent a part of one more iteration.
Bytes bytes_each(const JobResult& result, const Job& job) {
  const std::int64_t done = std::ssize(result.iterations);
  if (result.completed) return result.bytes / done;
  return std::clamp((1_B).scaled(job.workload->volume().bytes), result.bytes / (done + 1),
                    result.bytes / done);
}

void expand_repeating_job(JobResult& result, const Scenario& full, const Cuts& cuts) {
  const Job& job = full.jobs[cuts.job];
  const PathCosts costs = make_path_costs(full);
  result.ideal = job.workload->ideal(EmptyFabric(full, costs, job), job.repetition.iterations);
  result.bytes += bytes_each(result, job) * cuts.iterations();
  for (std::size_t rank = 0; rank < result.ranks.size(); ++rank) {
    expand_rank(result.ranks[rank], job.workload->hosts()[rank], result, full, cuts);
  }
  const auto communicating_each = [&] {
    const Time elapsed =
        std::accumulate(result.iterations.begin(), result.iterations.end(), Time{});
    return elapsed.real() / static_cast<double>(result.iterations.size()) -
           job.repetition.compute.real();
  };
  const double as_simulated = communicating_each();
  insert_iterations(result.iterations, cuts);
  if (const double in_full = communicating_each(); in_full > 0) {
    result.algbw_gbytes *= as_simulated / in_full;
    result.busbw_gbytes *= as_simulated / in_full;
  }

  // Figures that are made from single flows stay those of the simulated ones.
  if (result.kind != "training") return;
  result.figures = job.workload->figures(result.iterations, [&result](std::size_t rank) {
    return RankOutcome{result.ranks[rank].computing, {}, result.task_ends_of(rank)};
  });
}

/// The reason of a job that `until` stopped names the compressed time.
void restore_until(Stop& stop, const Scenario& full) {
  if (stop.cause != Stop::Cause::until) return;
  stop = {full.until == kNever ? Stop::Cause::horizon : Stop::Cause::until, {}, full.until};
}

}  // namespace

void expand_results(Results& results, const Scenario& full, const Cuts& cuts) {
  expand_repeating_job(results.jobs[cuts.job], full, cuts);
  for (JobResult& job : results.jobs) {
    const Time end = cuts.expanded(job.start + job.time);
    job.start = cuts.expanded(job.start);
    job.time = end - job.start;
    restore_until(job.stop, full);
  }
  for (std::size_t index = 0; index < results.faults.size(); ++index) {
    FaultResult& fault = results.faults[index];
    const Time at = full.faults[index].at;
    const auto expanded = [&](Time since) {
      return since == Time{} ? since : cuts.expanded(fault.at + since) - at;
    };
    fault.bypass = expanded(fault.bypass);
    if (fault.recovery) fault.recovery = expanded(*fault.recovery);
    fault.at = at;
  }
  for (DrainResult& drain : results.drains) drain.at = cuts.expanded(drain.at);
}

}  // namespace weft
