// Makes the results of a live run from its processes' last reports.
#pragma once

#include "packet/live/messages.hpp"
#include "runtime/coordinator.hpp"
#include "runtime/run_options.hpp"

namespace weft {

/// What the supervisor has when the last process has ended.
struct NodeReports {
  /// For each node, the last report of each of its processes.
  std::vector<std::vector<Report>> lives;
  Time stop;
  Stop why_cut_short;
  bool interrupted = false;
  std::size_t own_faults = 0;  ///< the scenario's; one for the killing of each switch follows
  bool lost_datagrams = false;
  std::vector<HostId> lost_hosts;  ///< killed, of those that are in a job
};

/// Takes the killings that never happened out of the scenario's faults.
Results collect_live_results(Scenario& scenario, const RunOptions& options,
                             const Coordinator& coordinator, NodeReports reports);

}  // namespace weft
