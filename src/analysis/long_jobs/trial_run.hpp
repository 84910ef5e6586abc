#pragma once

#include "analysis/long_jobs/cuts.hpp"
#include "analysis/long_jobs/extrapolate.hpp"

namespace weft {

/// What the first iterations of a compressed scenario showed, on the full run's clock. Every
/// process of a run has the same.
struct TrialRun {
  struct JobSpan {
    Time start;
    Time end;
    Time ideal;
    Bytes bytes;
    bool started = false;
    bool completed = false;
  };

  std::vector<JobSpan> jobs;
  /// Without the last, which no later one overlaps as it would in the full run.
  std::vector<Time> iterations;
  std::vector<DrainResult> drains;
  bool was_congested = false;  ///< some packet was marked or dropped
  Time now;                    ///< when those had ended
  /// If it was interrupted, the trial stands for the run, and nothing above is set.
  std::optional<ExtrapolatedRun> interrupted;
};

TrialRun run_trial(const Scenario& full, const ScenarioLoader& load, const Cuts& cuts,
                   std::int64_t iterations, const RunOptions& options);

}  // namespace weft
