#pragma once

#include <optional>
#include <span>

#include "core/units.hpp"

namespace weft {

/// The fewest undisturbed iterations that can show a settled time.
inline constexpr std::int64_t kFewestToSettle = 16;

struct SettledTime {
  double mean_ps = 0;
  double margin = 0;  ///< half of the mean's 95% confidence interval, as a share of it
  std::int64_t samples = 0;
};

/// The mean of the later half of `iterations`, if it is known to 0.5% and they do not drift.
std::optional<SettledTime> settled_time(std::span<const Time> iterations);

}  // namespace weft
