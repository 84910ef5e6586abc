// Chooses which lane each port serves next: strict lanes from the highest down, then the others by
// start-time fair queueing on their bytes over their weights.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "scenario/switch_config.hpp"

namespace weft {

class LaneArbiter {
 public:
  LaneArbiter(std::span<const ClassConfig* const> lanes, std::size_t ports);

  /// `ready` has a bit for each lane that could send.
  Lane choose(PortId port, unsigned ready);
  void charge(PortId port, const Packet& packet) {
    owed_[port * lanes_ + packet.lane] += packet.size().count() * cost_[packet.lane];
  }

 private:
  std::size_t lanes_;
  unsigned strict_ = 0;
  std::array<std::int64_t, kPriorities> cost_{};
  /// How far each lane of each port is ahead of the port's virtual time.
  std::vector<std::int64_t> owed_;
};

}  // namespace weft
