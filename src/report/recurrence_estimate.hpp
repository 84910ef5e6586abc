// Tells from one run, without any further run, how much of a job's time would recur all day.
#pragma once

#include <optional>

#include "results/results.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// A job that sees so few of its outages is no fair sample of a day.
bool is_rare_flap(const Fault& fault, Time job_time);

struct RecurrenceEstimate {
  /// The job's time if all iterations were like those that no passing disturbance touched. Absent
  /// if there were none.
  std::optional<Time> recurring;
  bool disturbed = false;
};

RecurrenceEstimate estimate_recurrence(const Scenario& scenario, const Results& results, JobId job);

}  // namespace weft
