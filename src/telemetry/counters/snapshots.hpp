// Turns snapshots of real counters into series over time.
#pragma once

#include "telemetry/counters/collected.hpp"
#include "telemetry/counters/dump.hpp"

namespace weft {

struct Snapshot {
  Dump dump;
  std::string name;     ///< that the user gave its node
  double modified = 0;  ///< the file's time, in seconds
};

/// Readings of the same counter become a series, in the order of their clocks or else as given.
Collected merge_snapshots(const std::vector<Snapshot>& snapshots, std::optional<Time> interval);

}  // namespace weft
