#pragma once

#include <functional>

#include "analysis/batch.hpp"

/// Divides a job's time into what recurs all day and what happens once, so that each has its price.
namespace weft {

struct Recurrence {
  /// What the job's iterations take once the faults with an end are over, and the fabric has
  /// settled around the others.
  double recurring_us = 0;
  double once_us = 0;   ///< lost to the faults with an end, even after the run's own end
  double onset_us = 0;  ///< lost while the fabric settled around the others
};

/// Simulates the scenario again with only some of its faults, and not at all if it has none.
/// `results` are those of `scenario`, in which `job` finished, and `reload` makes it anew.
Recurrence measure_recurrence(const Scenario& scenario, const Results& results, JobId job,
                              const std::function<Scenario()>& reload, Batch& batch);

/// What one run shows without any further run.
struct RecurrenceEstimate {
  /// The job's time if all iterations were like those that no passing disturbance touched. Absent
  /// if there were none.
  std::optional<Time> recurring;
  bool disturbed = false;
};

RecurrenceEstimate estimate_recurrence(const Scenario& scenario, const Results& results, JobId job);

}  // namespace weft
