#pragma once

#include "analysis/long_jobs/cut_search.hpp"

namespace weft {

/// Turns the results of the compressed scenario into those of `full`. What is recorded of packets,
/// flows and ports stays as it was simulated.
void expand_results(Results& results, const Scenario& full, const FoundCuts& found);

}  // namespace weft
