#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/cost/recurrence.hpp"
#include "scenario/comparison.hpp"
#include "scenario/scenario.hpp"
#include "simulation/results.hpp"

namespace weft {

/// The job of that name or, for an empty one, the first that is not in the background.
JobId choose_job(const Scenario& scenario, const std::string& name);

CostRates cost_rates(const Scenario& scenario, JobId job);

/// The share of a finished job's time that is exposed communication: neither its busiest rank's
/// computing, nor a wait for other ranks' computing, such as a pipeline's bubble.
double communication_share(const Job& job, const JobResult& result);

/// What one run says of one job.
struct JobFigures {
  std::int64_t seed = 0;
  /// Why this job, or another that is not in the background, did not finish. Empty if all did.
  std::string failure = {};
  double time_us = 0;
  double ideal_us = 0;
  double busbw_gbytes = 0;
  double p99_flow_us = 0;
  double p99_packet_us = 0;
  double communication_share = 0;
  /// The longest among the faults; absent without faults, or if one was never made good.
  std::optional<double> recovery_us = {};
  Counters counters = {};
  /// As in `Recurrence`, and set only by `add_recurrence`. The first is for one iteration.
  double recurring_us = 0;
  double once_us = 0;
  double onset_us = 0;

  void add_recurrence(const Recurrence& parts, const Job& job);
};

JobFigures job_figures(const Scenario& scenario, const Results& results, JobId job);

std::vector<double> samples_of(const std::vector<JobFigures>& runs, double JobFigures::*figure);
inline std::vector<double> times_us(const std::vector<JobFigures>& runs) {
  return samples_of(runs, &JobFigures::time_us);
}

}  // namespace weft
