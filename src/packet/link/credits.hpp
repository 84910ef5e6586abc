// InfiniBand's flow control by credits, at one end of a link.
#pragma once

#include <array>

#include "scenario/link_buffers.hpp"
#include "wire/packet.hpp"

namespace weft {

/// In blocks, for each lane. No lanes means no credits.
struct CreditTerms {
  std::int32_t own_buffer = 0;
  std::int32_t peer_buffer = 0;
  std::int16_t largest_frame = 0;
  std::uint8_t lanes = 0;

  auto operator<=>(const CreditTerms&) const = default;
};

/// One port's credits in both directions. Functions that give a mask give the lanes that are
/// starved: those that could not pay for the largest frame.
class Credits {
 public:
  explicit Credits(const CreditTerms& terms) : terms_(terms) { available_.fill(terms.peer_buffer); }

  unsigned spend(const Packet& packet) { return gain(packet.lane, -blocks_of(packet.size())); }
  unsigned gain(Lane lane, std::int64_t blocks) {
    available_[lane] += blocks;
    starved_ =
        available_[lane] < terms_.largest_frame ? starved_ | 1U << lane : starved_ & ~(1U << lane);
    return starved_;
  }
  /// The link is down. The peer offers its room afresh when it is back.
  unsigned forfeit() {
    available_.fill(0);
    return starved_ = (1U << terms_.lanes) - 1;
  }

  void hold(const Packet& packet) { held_[packet.lane] += blocks_of(packet.size()); }
  /// Gives the blocks to return.
  std::int64_t free(Lane lane, Bytes size) {
    held_[lane] -= blocks_of(size);
    return blocks_of(size);
  }
  std::int64_t room(Lane lane) const { return terms_.own_buffer - held_[lane]; }

  /// What this port's books lack of a fresh port's. Over the fabric that is what is on the links.
  std::int64_t outstanding() const {
    std::int64_t blocks = 0;
    for (Lane lane = 0; lane < terms_.lanes; ++lane) {
      blocks += terms_.peer_buffer - available_[lane] - held_[lane];
    }
    return blocks;
  }
  std::int64_t held() const {
    std::int64_t blocks = 0;
    for (const std::int64_t in_lane : held_) blocks += in_lane;
    return blocks;
  }

 private:
  CreditTerms terms_;
  unsigned starved_ = 0;
  std::array<std::int64_t, kPriorities> available_{};
  std::array<std::int64_t, kPriorities> held_{};
};

}  // namespace weft
