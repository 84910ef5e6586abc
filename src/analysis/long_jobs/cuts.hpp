#pragma once

#include <vector>

#include "analysis/changes.hpp"
#include "simulation/results.hpp"

namespace weft {

/// The stretches that are cut out of one job, in their order. They relate two clocks: the full
/// run's, and that of the compressed run, which goes straight on where a stretch is missing.
struct Cuts {
  JobId job = 0;
  std::vector<Extrapolation::Stretch> stretches = {};

  std::int64_t iterations() const;
  /// A time within a stretch becomes that of its start.
  Time compressed(Time full) const;
  Time expanded(Time compressed) const;
};

/// `full` with so many iterations of the job, and with all that follows a cut made earlier by it.
Scenario compress(const Scenario& full, const ScenarioLoader& load, const Cuts& cuts,
                  std::int64_t iterations);

}  // namespace weft
