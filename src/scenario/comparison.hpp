// The keys that `compare` reads: the variants, and the rates that price a slowdown.
#pragma once

#include <string>
#include <vector>

#include "core/param.hpp"
#include "settings/value.hpp"

namespace weft {

Param cost_param();
Param variants_param();

/// What the GPUs that wait for a job cost.
struct CostRates {
  double gpu_hour = 0;  ///< dollars
  std::int64_t gpus = 0;

  /// Dollars lost for each day of work when every step takes `slowdown` longer: 0.05 for 5%.
  double per_day(double slowdown) const {
    return static_cast<double>(gpus) * gpu_hour * 24 * slowdown;
  }
  /// Dollars lost when the job is held up, once, for so long.
  double for_delay(double microseconds) const {
    return static_cast<double>(gpus) * gpu_hour * microseconds / 3'600e6;
  }
};

/// From a scenario's resolved settings. `job_hosts` stands in for an absent `cost.gpus`.
CostRates cost_rates(const Value& settings, std::size_t job_hosts);

/// Refuses a variant that is not a map from dotted paths into `schema` to values.
void check_variants(const Value& variants, const Param& schema);

}  // namespace weft
