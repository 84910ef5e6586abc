#pragma once

#include "simulation/fabric.hpp"
#include "simulation/results.hpp"

namespace weft {

/// What the driver of the nodes still holds when a run stops.
struct InFlight {
  std::int64_t packets = 0;
};

/// Balances the books: packets, buffers and lower bounds. Throws std::logic_error if they are off.
void audit(const Fabric& fabric, const Results& results, const InFlight& in_flight);

}  // namespace weft
