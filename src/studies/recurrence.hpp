// Divides a job's time into what recurs all day and what happens once, so that each has its price.
#pragma once

#include "studies/batch.hpp"

namespace weft {

struct Recurrence {
  /// What the job's iterations take once the faults with an end are over, and the fabric has
  /// settled around the others.
  double recurring_us = 0;
  double once_us = 0;   ///< lost to the faults with an end, even after the run's own end
  double onset_us = 0;  ///< lost while the fabric settled around the others
  /// The run without any fault, if it took one.
  std::optional<Results> healthy = {};
};

/// Simulates the scenario again with only some of its faults, and not at all if it has none.
/// `results` are those of `scenario`, in which `job` finished.
Recurrence measure_recurrence(const Scenario& scenario, const Results& results, JobId job,
                              Batch& batch);

/// The job's time with `fault` in force throughout and the routes already around it, or nothing if
/// it does not finish so. Its first iteration counts as no slower than the later ones. `healthy`
/// are the results of `scenario`, which has no faults.
std::optional<Time> settled_time(const Scenario& scenario, const Results& healthy, JobId job,
                                 const Fault& fault, Batch& batch);

}  // namespace weft
