#pragma once

#include "simulation/coordinator.hpp"
#include "simulation/fabric.hpp"
#include "simulation/losses.hpp"
#include "topology/path_costs.hpp"

namespace weft {

/// A run that has stopped.
struct FinishedRun {
  const Scenario& scenario;
  const PathCosts& costs;
  const Fabric& fabric;
  const Coordinator& coordinator;
  std::vector<const Ledger*> ledgers;
  std::vector<Losses> losses;  ///< by fault
  Time stopped_at;
  std::string why_stopped;  ///< for the jobs that had neither completed nor failed
  std::string deadlock;     ///< if there is one, it is the reason for every unfinished job
};

Results collect_results(const FinishedRun& run);

}  // namespace weft
