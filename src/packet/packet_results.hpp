// Completes the results with what only packets give: losses, traces, probes, captures and
// telemetry.
#pragma once

#include "packet/readings.hpp"
#include "runtime/run_options.hpp"

namespace weft {

/// `readings` is of all the nodes. Its records move into the results.
Results collect_packet_results(const FinishedRun& run, const RunOptions& options,
                               const PathCosts& costs, Readings& readings);

}  // namespace weft
