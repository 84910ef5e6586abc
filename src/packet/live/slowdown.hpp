// Chooses a slowdown that this machine can hold.
#pragma once

#include "packet/live/descriptor.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// What this machine can do just now.
struct MachineSpeed {
  WallTime per_datagram;  ///< to encode, send, receive and decode a full one
  WallTime oversleep;     ///< the most by which it woke a process late
  unsigned cores = 1;
};

/// Takes some milliseconds.
MachineSpeed measure_machine(const Scenario& scenario);

/// A round number at which the machine can carry every busy host's line rate, and at which a
/// process that wakes late is still in time.
double choose_slowdown(const Scenario& scenario, const MachineSpeed& machine);

}  // namespace weft
