// Predicts a run's time and memory without running it.
#pragma once

#include "scenario/scenario.hpp"

namespace weft {

/// What a run will take on one thread, within a factor of two or so. Resends are left out.
struct RunEstimate {
  double packets = 0;
  double seconds = 0;
  /// A scenario that sets its telemetry is taken to be run with `--out`, which alone records it.
  double memory_bytes = 0;
  double memory_bytes_with_out = 0;
  /// What it surely needs, with room for the estimate's error.
  double least_memory_bytes = 0;
};

RunEstimate estimate_run(const Scenario& scenario);

}  // namespace weft
