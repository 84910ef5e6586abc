// Runs a long job without the iterations that only repeat.
#pragma once

#include <optional>

#include "results/cuts.hpp"
#include "simulation/simulation.hpp"

namespace weft {

struct ExtrapolatedRun {
  Results results;
  /// The shorter scenario that the telemetry and the flows are of. None if all was simulated.
  std::optional<Scenario> as_run = {};
};

/// Like `simulate`, but leaves out the iterations whose time can be told from those before them.
/// The results' `extrapolation` says what was left out, or why nothing.
ExtrapolatedRun extrapolate(const Scenario& full, const RunOptions& options = {});

/// `simulation` runs `running`, which begins as a copy of `full`. Each cut is added to `cuts` and
/// taken out of `running`. Gives why there are no cuts or no further ones, or nothing if the last
/// reaches the job's end.
std::string make_cuts(const Scenario& full, Scenario& running, Simulation& simulation, Cuts& cuts);

/// Turns the results of the compressed scenario into those of `full`. What is recorded of packets,
/// flows and ports stays as it was simulated.
void expand_results(Results& results, const Scenario& full, const Cuts& cuts);

}  // namespace weft
