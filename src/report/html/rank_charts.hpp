#pragma once

#include <optional>

#include "report/html/page.hpp"
#include "scenario/scenario.hpp"
#include "simulation/results.hpp"

/// Charts with a row for each rank, or for a sample that holds the straggler.
namespace weft::html {

/// Each rank's collectives, from the records of one communicator: the one called `name` or
/// `name`/N that holds `straggler`, or for an empty name the one whose ranks start least together.
/// Without `straggler`, the rank that keeps starting last is shown as such.
std::optional<Chart> collective_timeline(const Telemetry& telemetry, const std::string& name,
                                         std::optional<DeviceIndex> straggler);

/// Each sender's flows, for a job that is no collective and has few enough to tell apart.
std::optional<Chart> flow_timeline(const Graph& graph, const JobResult& job);

/// How each rank's time divides into computing, sending and waiting.
std::optional<Chart> rank_budgets(const Graph& graph, const Job& job, const JobResult& result);

}  // namespace weft::html
