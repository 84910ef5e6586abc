// How a scenario is run, as opposed to what it holds.
#pragma once

#include <functional>
#include <optional>

#include "core/processes.hpp"
#include "topology/graph.hpp"

namespace weft {

struct Progress {
  Time simulated;
  double share_sent = 0;  ///< of the packets that the jobs are expected to send
};

/// On the max-min rates of a job's activities, while they meet congestion.
struct GivenFactor {
  double factor = 1;
  bool also_when_clear = false;
};

/// Only an interruption changes the results, but for the records that they then hold.
struct RunOptions {
  unsigned threads = 0;  ///< 0 chooses by the size of the scenario
  std::int64_t window_divisor = 1;
  std::optional<JobId> traced_job = {};
  bool telemetry = false;
  /// By job. With them the flow engine takes no samples of its own.
  std::vector<GivenFactor> given_factors = {};
  bool zooms = true;          ///< under the flow engine, whether the scenario's `zoom` is run
  bool real_headers = false;  ///< packets carry all that frames on a wire would
  std::vector<LinkId> captured_links = {};
  std::size_t frames_captured = 0;  ///< at most: the first ones
  /// If set, the nodes are split over these, and only the first gets the results.
  Processes* processes = nullptr;
  /// Called a few times a second.
  std::function<void(const Progress&)> on_progress = {};
  /// Asked between windows. Once it is true in any process, the run stops and gives what it has.
  std::function<bool()> interrupted = {};
};

}  // namespace weft
