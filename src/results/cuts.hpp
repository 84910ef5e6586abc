// The stretches that extrapolation cuts out of one job, in their order. They relate two clocks: the
// full run's, and that of the compressed run, which goes straight on where a stretch is missing.
#pragma once

#include <algorithm>
#include <vector>

#include "results/results.hpp"

namespace weft {

struct Cuts {
  JobId job = 0;
  std::vector<Extrapolation::Stretch> stretches = {};

  std::int64_t iterations() const {
    std::int64_t total = 0;
    for (const Extrapolation::Stretch& stretch : stretches) total += stretch.iterations;
    return total;
  }

  /// A time within a stretch becomes that of its start.
  Time compressed(Time full) const {
    Time time = full;
    for (const Extrapolation::Stretch& stretch : stretches) {
      time -= std::clamp(full - stretch.start, Time{}, stretch.length);
    }
    return time;
  }

  Time expanded(Time compressed) const {
    Time time = compressed;
    for (const Extrapolation::Stretch& stretch : stretches) {
      if (time > stretch.start) time += stretch.length;
    }
    return time;
  }
};

}  // namespace weft
