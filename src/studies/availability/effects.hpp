// Simulates each kind of failure on a job, to learn whether the job stalls, slows or dies.
#pragma once

#include <string>
#include <vector>

#include "scenario/reliability.hpp"
#include "studies/batch.hpp"

namespace weft {

/// What one failure did at one place.
struct FailureTrial {
  std::string place;  ///< such as "link [leaf0, spine1]"
  Fault fault;
  bool is_fatal = false;
  double stall_s = 0;  ///< in which the job did no work, or until it died
  double loss = 0;     ///< the share of its pace that the job then lacks, until the repair
};

/// One kind of failure in one tier.
struct FailureEffect {
  Failure failure;  ///< whose `tier` is a single one
  std::int64_t places = 0;
  std::int64_t places_in_use = 0;  ///< the others carry nothing of the job's
  std::vector<FailureTrial> trials = {};

  double per_second() const;
  double fatal_share() const;
  /// These are means: the first over the fatal trials, and the others over the rest.
  double time_to_die_s() const;
  double stall_s() const;
  double loss() const;
};

/// The iterations that a trial needs: one for the failure to begin in, and one wholly under it.
inline constexpr std::int64_t kTrialIterations = 2;

/// Tries each failure at up to `samples` places of each tier. `scenario` has one job of
/// `kTrialIterations` and no faults, and `healthy` are its results.
std::vector<FailureEffect> measure_effects(const Scenario& scenario, const Results& healthy,
                                           const Reliability& reliability, std::size_t samples,
                                           Batch& batch);

}  // namespace weft
