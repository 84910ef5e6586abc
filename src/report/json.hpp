#pragma once

#include <string>

#include "scenario/scenario.hpp"
#include "simulation/results.hpp"

namespace weft {

/// The version of results.json, of the tables beside it and of the saved scenario.
inline constexpr int kFormat = 1;

/// `with_records` adds what would otherwise go to tables: the probes and the packets' journeys.
std::string results_json(const Scenario& scenario, const Results& results,
                         bool with_records = false);
std::string check_json(const Scenario& scenario);
std::string scenario_json(const Value& settings);

}  // namespace weft
