// Stands in for the hop limit of IP, for which a packet has no room.
#pragma once

#include <unordered_map>

#include "core/random.hpp"
#include "wire/packet.hpp"

namespace weft {

/// Every loop has a hop that leads away from the destination, so the switch after such a hop counts
/// each packet's visits.
class HopLimit {
 public:
  /// For a packet that came the wrong way. True once it has gone round too often.
  bool is_spent(const Packet& packet) {
    // Packets that were only on a detour never come back to be removed.
    if (visits_.size() == kMostRemembered) visits_.clear();
    const std::uint64_t key = mix(mix(pair_key(packet.src, packet.connection), packet.psn),
                                  static_cast<std::uint64_t>(packet.sent_at.count()));
    return ++visits_[key] >= kLaps;
  }

 private:
  static constexpr int kLaps = 32;  // of two hops, which makes the usual limit of 64
  static constexpr std::size_t kMostRemembered = 1 << 17;

  std::unordered_map<std::uint64_t, int> visits_;
};

}  // namespace weft
