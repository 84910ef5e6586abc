// What must be simulated, and for how long, before iterations may be left out.
#pragma once

#include "results/cuts.hpp"
#include "simulation/simulation.hpp"

namespace weft {

/// A run in a pause. Every process of it sees the same.
struct RunSoFar {
  const Scenario& full;
  const Cuts& cuts;
  const Simulation& simulation;
  Time now;  ///< on the full run's clock
  bool has_met_congestion = false;
};

/// A time that must be simulated, as the iterations after it may differ from those before.
struct Disturbance {
  Time from;
  Time to;            ///< where that is not yet known, the time at which to look again
  std::string cause;  ///< such as `fault "cable" keeps changing`
};

/// In the order of their beginnings, on the full run's clock.
std::vector<Disturbance> find_disturbances(const RunSoFar& run);

/// For how long iterations must be watched before their time can count as settled.
struct Watch {
  Time length;
  std::string cause;
};

/// While nothing disturbs them.
Watch needed_watch(const RunSoFar& run);

/// Whether the job's congestion control is at work, and of a kind that recovers slowly.
bool rates_wander(const RunSoFar& run);

}  // namespace weft
