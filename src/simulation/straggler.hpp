#pragma once

#include <functional>

#include "engine/processes.hpp"
#include "scenario/scenario.hpp"
#include "simulation/results.hpp"

namespace weft {

/// The rank at which the faults held up the rest of a collective, if one stands out. Its delay is
/// only an estimate. `ranks` is in rank order, and `ports` in the graph's.
std::optional<Straggler> find_straggler(const Scenario& scenario, const Job& job,
                                        const JobResult& result, std::span<const RankRecord> ranks,
                                        std::span<const PortResult> ports);

/// Makes each delay what its job lost against the same scenario without faults, and drops the
/// stragglers that cost nothing. `run_healthy` runs that scenario up to the given time, and is
/// called only if there is a rank to blame. All `processes` call this, and may be null.
void measure_stragglers(const Scenario& scenario, Results& results, Processes* processes,
                        const std::function<Results(Time until)>& run_healthy);

}  // namespace weft
