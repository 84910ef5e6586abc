// What a SACK says beyond the room that `Packet::sack` has.
#pragma once

#include "wire/packet.hpp"

namespace weft {

/// A long, fast path has more than 65,536 packets out. No switch hook sees a reply, so the
/// hook's byte holds the high bits of the bitmap's offset.
inline constexpr std::int64_t kSackOffsets = 1 << 24;

inline Packet::Sack read_sack(const Packet& reply) {
  const Packet::Sack low = reply.sack();
  return {low.offset | std::int64_t{reply.hook} << 16, low.bits};
}

inline void write_sack(Packet& reply, const Packet::Sack& sack) {
  reply.set_sack(sack);
  reply.hook = static_cast<std::uint8_t>(sack.offset >> 16);
}

/// The fields of MRC's SACK that only its frame needs. A reply has no payload to address, so they
/// travel in its extension's address.
struct SackCounts {
  std::int64_t trigger = 0;       ///< the PSN that drew it
  std::int64_t out_of_order = 0;  ///< packets that have arrived beyond the first gap
  Bytes received;                 ///< so far, each packet as its UDP length and 40 B

  static SackCounts from(const Address& address) {
    return {address.message, address.offset.count(), address.message_size};
  }
  Address as_address() const { return {trigger, Bytes(out_of_order), received}; }
};

}  // namespace weft
