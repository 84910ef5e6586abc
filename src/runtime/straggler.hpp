// Names the rank at which faults held up a collective, and measures what that cost.
#pragma once

#include <functional>

#include "results/results.hpp"
#include "runtime/run_options.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// The rank at which the faults held up the rest of a collective, if one stands out. Its delay is
/// only an estimate. `ranks` is in rank order, and `ports` in the graph's.
std::optional<Straggler> find_straggler(const Scenario& scenario, const Job& job,
                                        const JobResult& result, std::span<const RankRecord> ranks,
                                        std::span<const PortResult> ports);

/// Makes each delay what its job lost against the same scenario without faults, and drops the
/// stragglers that cost nothing. `results` are of `scenario` under `options`. `simulate` is called
/// only if there is a rank to blame, and may run past the `until` that it is given. Under MPI,
/// every process calls this.
void measure_stragglers(const Scenario& scenario, Results& results, const RunOptions& options,
                        const std::function<Results(const Scenario&, const RunOptions&)>& simulate);

}  // namespace weft
