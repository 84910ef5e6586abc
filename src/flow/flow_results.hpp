// What the flow engine can say of a run: loads, stalls, and its own margin.
#pragma once

#include <vector>

#include "flow/activities.hpp"
#include "runtime/recorder.hpp"

namespace weft {

std::vector<PortResult> port_results(const Graph& graph, const std::vector<Bytes>& sent,
                                     Bytes frame);

/// Adds the faults' results and the engine's margin.
void add_flow_results(const Scenario& scenario, const Activities& activities,
                      const Corrections& corrections, Time now, Results& results);

void record_loads(const Scenario& scenario, const Capacities& capacities,
                  const std::vector<Bytes>& sent, Recorder& recorder);
/// Marks the counters that only packets move as not known, so that no diagnosis takes them for 0.
void keep_to_loads(Telemetry& telemetry);

}  // namespace weft
