#pragma once

#include "analysis/long_jobs/trial_run.hpp"

namespace weft {

/// A time that must be simulated, as the iterations after it may differ from those before.
struct Disturbance {
  Time from;
  Time to;            ///< where that is not yet known, a guess that lies past the trial's end
  std::string cause;  ///< such as `fault "cable" keeps changing`
};

/// In the order of their beginnings, on the full run's clock.
std::vector<Disturbance> find_disturbances(const Scenario& full, JobId repeating,
                                           const TrialRun& trial);

/// For how long iterations must be watched before their time can count as settled.
struct Watch {
  Time length;
  std::string cause;
};

/// For iterations that begin at `from`, with nothing to disturb them.
Watch needed_watch(const Scenario& full, JobId repeating, const TrialRun& trial, Time from);

/// Whether the job's congestion control is at work, and of a kind that recovers slowly.
bool rates_wander(const Job& job, const TrialRun& trial);

}  // namespace weft
