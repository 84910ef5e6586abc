// Gathers telemetry from the files and folders that a user names, each known by its content.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "telemetry/telemetry.hpp"

namespace weft {

/// What was read of one port. A metric that its source lacks is not listed.
struct PortTotals {
  struct Total {
    Metric metric;
    std::uint64_t last = 0;  ///< the latest reading; of a watermark, the highest
    bool saturated = false;
    /// From the first snapshot to the last, over any resets.
    std::optional<std::int64_t> rise = {};
  };

  std::string node;
  std::string port;
  std::vector<Total> totals = {};
};

/// The telemetry in the files and folders that a user named.
struct Collected {
  /// Counters that were read several times come first. Those read once, if both kinds were
  /// given, are a part of their own, as they have no times in common.
  std::vector<Telemetry> parts;
  /// Empty for a simulation's folder, whose totals are in its only part.
  std::vector<PortTotals> ports;
  bool is_simulated = false;
  /// From the first sample to the last, if there are several and their times are known.
  std::optional<Time> span;
  /// What was read, assumed or left out.
  std::vector<std::string> notes;
};

/// Each of `sources` is PATH, or NAME=PATH for the counters of the node called NAME. `interval` is
/// the time between snapshots.
Collected collect_telemetry(const std::vector<std::string>& sources,
                            std::optional<Time> interval = {});

}  // namespace weft
