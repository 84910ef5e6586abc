// Finds when a job's collectives became slower.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "diagnosis/view.hpp"

namespace weft {

/// All ranks' records of one collective.
using Collective = std::span<const CollectiveRecord>;
std::vector<Collective> collectives_of(const Telemetry& telemetry);

/// A communicator's collectives of one operation and size, from when they took longer than before.
struct CollectiveSlowdown {
  std::uint32_t communicator = 0;
  std::string operation;
  /// The first slow collective ran from `since` until `seen`.
  Time since;
  Time seen;
  Time usual;
  Time slowed;  ///< like `usual`, the median rank's time
  std::int64_t slow = 0;
  std::int64_t all = 0;
  std::size_t ranks = 0;
  std::vector<std::string> slow_hosts = {};  ///< one for each slow rank
  /// One that is not slow itself, and comes last to most slow collectives: the others wait for it.
  std::string awaited_host = {};
  bool has_recovered = false;

  /// Whether what happened at this time came just before or during the first slow collective.
  bool follows(Time event) const { return event <= seen && event + (seen - since) * 3 >= since; }
};

/// The one that lost most time first.
std::vector<CollectiveSlowdown> find_slowdowns(const Telemetry& telemetry,
                                               std::span<const Collective> collectives);

/// "AllReduce of train went from 700 us to 900 us at 2 ms"
std::string describe(const FabricView& view, const CollectiveSlowdown& slowdown);

}  // namespace weft
