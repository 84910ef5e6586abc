#pragma once

#include "simulation/fabric.hpp"
#include "simulation/results.hpp"

namespace weft {

/// What the driver of the nodes still holds when a run stops.
struct InFlight {
  std::int64_t packets = 0;
  std::int64_t credit_blocks = 0;  ///< spent on packets, or on their way back

  void add(const Packet& packet) {
    if (packet.end_to_end()) ++packets;
    if (packet.has(Packet::kCredited)) credit_blocks += blocks_of(packet.size());
    if (packet.kind == PacketKind::credit) credit_blocks += packet.signal;
  }
};

/// Balances the books: packets, buffers, credits and lower bounds. Throws std::logic_error if they
/// are off.
void audit(const Scenario& scenario, const Fabric& fabric, const Results& results,
           const InFlight& in_flight);

}  // namespace weft
