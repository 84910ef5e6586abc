// Decides whether the time of a job's iterations has settled, and within what margin.
#pragma once

#include <optional>
#include <span>

#include "core/units.hpp"

namespace weft {

/// The fewest undisturbed iterations that can show a settled time.
inline constexpr std::int64_t kFewestToSettle = 16;

struct SettledTime {
  double mean_ps = 0;
  double margin = 0;  ///< how far the mean of those to come may be from it, as a share of it
  std::int64_t samples = 0;
  bool varies = false;  ///< the iterations do not simply repeat
};

/// The mean of the later half of `iterations`, if it can stand for those that follow up to `total`.
/// `wanders` says that a congestion control is at work whose rates change over tens of
/// milliseconds.
std::optional<SettledTime> settled_time(std::span<const Time> iterations, std::int64_t total,
                                        bool wanders);

}  // namespace weft
