#pragma once

#include <optional>

#include "analysis/changes.hpp"
#include "simulation/simulation.hpp"

namespace weft {

struct ExtrapolatedRun {
  Results results;
  /// The shorter scenario that the telemetry and the flows are of. None if all was simulated.
  std::optional<Scenario> as_run = {};
};

/// Like `simulate`, but leaves out the iterations whose time can be told from those before them.
/// `load` makes `full` again. The results' `extrapolation` says what was left out, or why nothing.
ExtrapolatedRun extrapolate(const Scenario& full, const ScenarioLoader& load,
                            const RunOptions& options = {});

}  // namespace weft
