// Keeps the commands from running a scenario that the machine's memory cannot hold.
#pragma once

#include "scenario/scenario.hpp"
#include "scenario/scenario_file.hpp"

namespace weft {

/// Warns if a run, split over so many processes, is not expected to fit the memory that each may
/// have. Gives false if it surely cannot, and the last of the scenario's warnings then says so.
bool check_memory(Scenario& scenario, unsigned processes = 1);

/// It refuses each scenario that cannot fit in memory when split over so many processes.
inline ScenarioSource within_memory(ScenarioSource source, unsigned processes = 1) {
  source.admit = [processes](Scenario& scenario) {
    if (check_memory(scenario, processes)) return;
    refuse(scenario.settings.where(), "{}", scenario.warnings.back());
  };
  return source;
}

}  // namespace weft
