// Turns what the hosts have recorded into the results of jobs and tenants.
#pragma once

#include "runtime/host.hpp"
#include "topology/path_costs.hpp"

namespace weft {

struct RankReading {
  std::uint32_t rank = 0;
  RankRecord record;
  std::size_t first_flow = 0;
  std::size_t flows = 0;
};

struct JobReadings {
  std::vector<RankReading> ranks;
  std::vector<FlowRecord> flows;
  std::map<std::size_t, std::vector<Time>> task_ends;  ///< by rank
  JobTally tally;
  std::optional<Time> ideal;  ///< if the engine has worked it out already
};

/// By job, for the hosts that `host_of` has.
std::vector<JobReadings> read_jobs(const Scenario& scenario, Time now,
                                   const std::function<const Host*(HostId)>& host_of);

/// The readings are of all nodes, and `ports` is in the graph's order. An engine adds what only it
/// knows, such as what each fault lost.
Results collect_results(const FinishedRun& run, const PathCosts& costs,
                        std::vector<JobReadings>& jobs, std::vector<PortResult> ports,
                        std::span<const NicCounters> nics);

}  // namespace weft
