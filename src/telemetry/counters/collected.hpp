// Gathers telemetry from the files and folders that a user names, each known by its content.
#pragma once

#include <optional>
#include <set>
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
    double seconds = 0;  ///< that the rise took, if that is known
  };

  std::string node;
  std::string port;
  std::string guid = {};
  std::vector<Total> totals = {};
};

/// A file, or a stretch of one, that weft could not read.
struct UnreadPart {
  enum class Topic : std::uint8_t { ranks, resends, bit_errors, congestion };

  std::string place;
  std::string what;             ///< its command or its first line, or why it cannot be read
  std::set<Topic> topics = {};  ///< that its words touch on
};

struct PrometheusQuery;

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
  std::vector<UnreadPart> unread;
};

/// Each of `sources` is PATH, or NAME=PATH for the counters of the node called NAME. `interval` is
/// the time between snapshots. The counters on `server` are read too.
Collected collect_telemetry(const std::vector<std::string>& sources,
                            std::optional<Time> interval = {},
                            const PrometheusQuery* server = nullptr);

}  // namespace weft
