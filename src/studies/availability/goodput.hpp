// The share of a long run that is useful work, under failures that come at random. This is
// arithmetic only: Daly's model of checkpoints, and the stalls and slowdowns that a job outlives.
#pragma once

#include <optional>
#include <vector>

namespace weft {

/// One cause of trouble. Times are in seconds, and rates in events a second.
struct Hazard {
  double fatal_rate = 0;
  double downtime = 0;  ///< from such a failure until the job runs again
  double survived_rate = 0;
  double stall = 0;
  double loss = 0;    ///< the share of its pace that the job lacks after the stall
  double slowed = 0;  ///< for how long
};

struct Goodput {
  double share = 1;
  double interval = 0;  ///< of work between two checkpoints
  /// These two and `share` add up to 1.
  double checkpoints = 0;
  std::vector<double> lost = {};  ///< by hazard
};

/// Young's interval, sqrt(2 x the checkpoint's time x the mean time between deaths), up to
/// `longest`.
double best_interval(const std::vector<Hazard>& hazards, double checkpoint, double longest);

Goodput expected_goodput(const std::vector<Hazard>& hazards, double interval, double checkpoint);

}  // namespace weft
