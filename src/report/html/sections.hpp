// The parts of the reports on a run and on a diagnosis that only a page shows.
#pragma once

#include <optional>

#include "diagnosis/diagnosis.hpp"
#include "report/document.hpp"
#include "results/results.hpp"
#include "scenario/scenario.hpp"

namespace weft::report {

/// The fabric over time, with the findings ringed and `marks` along the slider. It is empty if the
/// telemetry has nothing to colour it by. Unless `timed`, it has no slider.
Section fabric_section(const Telemetry& telemetry, const Diagnosis& diagnosis,
                       const std::vector<Mark>& marks, bool timed = true);

/// The few worst ports by each gauge of the map, with their totals.
Section port_section(const Telemetry& telemetry);

/// Completion times, slowdown by size, packet latency and the time of each iteration.
Section flow_section(const Results& results);

/// A chart for each quantity that was probed.
Section probe_section(const Results& results, const std::vector<Mark>& marks);

/// Each rank's collectives, from the records of one communicator: the one called `name` or
/// `name`/N that holds `straggler`, or for an empty name the one whose ranks start least together.
/// Without `straggler`, the rank that keeps starting last is shown as such.
std::optional<Chart> collective_timeline(const Telemetry& telemetry, const std::string& name,
                                         std::optional<DeviceIndex> straggler);

/// Each sender's flows, for a job that is no collective and has few enough to tell apart.
std::optional<Chart> flow_timeline(const Graph& graph, const JobResult& job);

/// How each rank's time divides into computing, sending and waiting.
std::optional<Chart> rank_budgets(const Graph& graph, const Job& job, const JobResult& result);

}  // namespace weft::report
