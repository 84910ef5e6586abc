#include "report/recurrence_estimate.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "results/cuts.hpp"

namespace weft {
namespace {

struct Disturbance {
  Time from;
  Time until;
};

/// The stretches of a run, on the full run's clock, that a day's work would not repeat.
std::vector<Disturbance> passing_disturbances(const Scenario& scenario, const Results& results,
                                              const JobResult& job) {
  Cuts cuts;
  if (results.extrapolation) cuts.stretches = results.extrapolation->stretches;
  const Time end = job.start + job.time;
  std::vector<Disturbance> all;
  for (std::size_t index = 0; index < scenario.faults.size(); ++index) {
    const Fault& fault = scenario.faults[index];
    const Time at = cuts.expanded(fault.at);
    const Time recovered = at + results.faults[index].recovery.value_or(Time{});
    if (at >= end) continue;
    if (fault.has_end()) {
      all.push_back({at, std::max(cuts.expanded(fault.until), recovered)});
    } else if (is_rare_flap(fault, job.time)) {
      for (Time from = at; from < end; from += fault.flapping->period) {
        all.push_back({from, from + fault.flapping->down});
      }
    } else if (fault.down && !fault.flapping && recovered > at) {
      all.push_back({at, recovered});
    }
  }
  return all;
}

/// When the last of the faults without an end had begun, and the last link had been drained.
Time last_onset(const Scenario& scenario, const Results& results, const JobResult& job) {
  Time last;
  const auto add = [&](Time at) {
    if (at < job.start + job.time) last = std::max(last, at);
  };
  for (std::size_t index = 0; index < scenario.faults.size(); ++index) {
    const Fault& fault = scenario.faults[index];
    if (fault.has_end() || is_rare_flap(fault, job.time)) continue;
    add(results.faults[index].at);
    if (fault.ber) add(results.faults[index].at + fault.ber->ramp);
  }
  for (const DrainResult& drain : results.drains) {
    if (drain.drained) add(drain.at);
  }
  return last;
}

}  // namespace

bool is_rare_flap(const Fault& fault, Time job_time) {
  constexpr std::int64_t kLeastOutages = 4;
  return fault.flapping && fault.flapping->period > job_time / kLeastOutages;
}

RecurrenceEstimate estimate_recurrence(const Scenario& scenario, const Results& results,
                                       JobId job) {
  const JobResult& result = results.jobs[job];
  const std::vector<Disturbance> disturbances = passing_disturbances(scenario, results, result);
  const Time onset = last_onset(scenario, results, result);
  bool disturbed = false;
  std::vector<Time> typical;
  Time end = result.start;
  for (const Time iteration : result.iterations) {
    const Time start = std::exchange(end, end + iteration);
    if (std::ranges::any_of(disturbances, [&](const Disturbance& disturbance) {
          return disturbance.from < end && start < disturbance.until;
        })) {
      disturbed = true;
      continue;
    }
    // The iteration in which the last onset fell counts only if no other follows.
    if (start - (typical.empty() ? Time{} : typical.back()) < onset) typical.clear();
    typical.push_back(iteration);
  }
  if (typical.size() == result.iterations.size()) return {result.time, false};
  if (typical.empty()) return {std::nullopt, true};
  const Time sum = std::accumulate(typical.begin(), typical.end(), Time{});
  return {(sum / std::ssize(typical)) * std::ssize(result.iterations), disturbed};
}

}  // namespace weft
