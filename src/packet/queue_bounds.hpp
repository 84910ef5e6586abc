// Bounds the delay that full queues add to a sprayed packet.
#pragma once

#include "scenario/scenario.hpp"
#include "topology/path_costs.hpp"

namespace weft {

/// How long the switches can hold a sprayed packet back. A queue is taken to end at `trim_at`, or
/// else at the bandwidth-delay product that a window aims to stay under.
QueueBounds queue_bounds(const Scenario& scenario, const PathCosts& costs, Time longest_rtt);

}  // namespace weft
