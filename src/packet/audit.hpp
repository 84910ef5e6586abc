// Checks at the end of every run that its packets, credits and times add up.
#pragma once

#include "packet/link/credits.hpp"
#include "results/results.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// What is neither delivered nor lost when a run stops.
struct InTransit {
  std::int64_t queued = 0;
  std::int64_t on_links = 0;
  std::int64_t credits_out = 0;
  std::int64_t credits_on_links = 0;  ///< spent on packets, or on their way back

  void add_in_flight(const Packet& packet) {
    if (packet.end_to_end()) ++on_links;
    if (packet.has(Packet::kCredited)) credits_on_links += blocks_of(packet.size());
    if (packet.kind == PacketKind::credit) credits_on_links += packet.signal;
  }
};

struct Readings;

/// Balances the books: packets, credits and lower bounds. Throws std::logic_error if they are off.
void audit(const Scenario& scenario, const Readings& readings, const Results& results);

}  // namespace weft
