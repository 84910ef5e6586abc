// What an activity asks of the fabric while links and routes stay as they are.
#pragma once

#include <optional>
#include <vector>

#include "flow/max_min.hpp"
#include "runtime/network.hpp"

namespace weft {

/// An activity's rate is that of its largest connection on the wire, so that connections share a
/// link equally whatever they belong to.
struct Footprint {
  /// Packets of these connections meet a dead end.
  struct Blockage {
    ConnectionId first;
    LinkId link = 0;
    std::int64_t connections = 0;
  };
  /// What faults are expected to destroy at random, and for how long it waits for the repairs.
  struct Losses {
    double packets = 0;
    double picoseconds = 0;
  };

  std::vector<Use> uses;
  double volume = 0;  ///< the bytes of that connection
  double nvlink_volume = 0;
  double limit = 0;  ///< its rate if no link held it back
  double packets = 0;
  std::int64_t connections = 0;  ///< between NICs
  ConnectionId first;
  std::optional<Blockage> blockage;
  Losses losses;
  bool has_fan_in =
      false;  ///< many send to each at once, so queues build though no link is overloaded
  bool is_impaired = false;   ///< a fault has slowed one of its ways, or made it lossy
  bool is_by_chance = false;  ///< switches pick its links at random, so that this is only a mean
};

}  // namespace weft
