// Turns snapshots of real counters into series over time.
#pragma once

#include "telemetry/counters/collected.hpp"
#include "telemetry/counters/dump.hpp"

namespace weft {

struct Snapshot {
  Dump dump;
  std::string name;     ///< that the user gave its node
  double modified = 0;  ///< the file's time, in seconds
  std::filesystem::path path = {};
  bool is_listed = false;   ///< the user named this very file, and not a folder above it
  bool tells_time = false;  ///< a date or a heading sets it apart in time
};

/// A port that a sweep for errors lists, and the sweep before it did not, had none then.
void add_unlisted_ports(std::vector<Snapshot>& snapshots);

/// Readings of the same counter become a series, in the order of their clocks or else as given.
Collected merge_snapshots(const std::vector<Snapshot>& snapshots, std::optional<Time> interval);

}  // namespace weft
