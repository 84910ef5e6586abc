// The figures of one job by which studies compare runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/results.hpp"
#include "scenario/comparison.hpp"
#include "scenario/scenario.hpp"
#include "studies/recurrence.hpp"

namespace weft {

/// The job of that name or, for an empty one, the first that is not in the background.
JobId choose_job(const Scenario& scenario, const std::string& name);

/// The seed `steps` after another, wrapping round at the largest.
std::int64_t later_seed(std::int64_t seed, std::size_t steps);

CostRates cost_rates(const Scenario& scenario, JobId job);

/// Where the priced GPUs are more than the fabric has, its own cost grows in proportion.
inline double fabric_scale(const CostRates& rates, std::int64_t fabric_gpus) {
  return std::max(static_cast<double>(rates.gpus) / static_cast<double>(fabric_gpus), 1.0);
}

/// What one run says of one job.
struct JobFigures {
  std::int64_t seed = 0;
  /// Why this job, or another that is not in the background, did not finish. Empty if all did.
  std::string failure = {};
  double time_us = 0;
  double ideal_us = 0;
  double busbw_gbytes = 0;
  double p99_flow_us = 0;
  double p50_flow_slowdown = 0;  ///< a flow's time over its ideal
  double p99_flow_slowdown = 0;
  double p99_packet_us = 0;
  double communication_share = 0;
  double margin = 0;  ///< the engine's
  /// The longest among the faults; absent without faults, or if one was never made good.
  std::optional<double> recovery_us = {};
  Counters counters = {};
  std::vector<Figure> of_kind = {};  ///< those that only its kind of job has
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
