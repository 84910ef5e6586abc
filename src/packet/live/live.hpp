// Runs a scenario for real: a process for each node, and two UDP sockets for each link.
#pragma once

#include "results/results.hpp"
#include "runtime/run_options.hpp"
#include "scenario/job_load.hpp"

namespace weft {

namespace limits {
inline constexpr std::int64_t kLiveNodes = 256;
inline constexpr std::int64_t kLiveLinks = 1024;
}  // namespace limits

/// A look at a live run.
struct LiveStatus {
  struct JobStatus {
    double share_sent = 0;
    bool completed = false;
    bool failed = false;
  };

  double slowdown = 1;
  Time now;  ///< all before it has happened
  Time lag;  ///< behind the clock
  std::vector<JobStatus> jobs;
  std::vector<Bytes> sent;     ///< by each port, in the order of the nodes
  std::vector<int> processes;  ///< each node's id; 0 while it has none
};

struct LiveOptions {
  RunOptions run;                  ///< only its telemetry, headers, capture and interruption count
  std::optional<double> slowdown;  ///< by default, one that the machine can hold
  bool free_running = false;       ///< no process waits for one that is late
  bool skips_idle_time = false;
  /// Once all processes are up, and then several times a second.
  std::function<void(const LiveStatus&)> on_status = {};
  /// A sentence on a process that has ended or begun in mid-run.
  std::function<void(const std::string&)> on_news = {};
};

/// Refuses what cannot run live.
void check_live(const Scenario& scenario);

/// Switches that are killed meanwhile are added to the scenario's faults. It forks, so the calling
/// process must have one thread.
Results run_live(Scenario& scenario, const LiveOptions& options);

}  // namespace weft
