#include "packet/nic/sack_tally.hpp"

#include "packet/nic/transport/sack.hpp"

namespace weft {

[[gnu::noinline]] void SackTally::count(const Packet& packet, const Reception& reception,
                                        Packet& reply, Context& context) {
  // UDP, BTH, METH, RETH and ICRC, and the 40 B that the specification adds to the UDP length.
  constexpr Bytes kNominalHeaders = 44_B + 40_B;
  if (reception.placed) {
    const Bytes payload = std::max(packet.size() - header_, 0_B);
    received_ += 4_B * divide_up(payload.count(), 4) + kNominalHeaders;
    ++placed_;
  }
  if (!reception.replies || reply.kind != PacketKind::ack) return;
  if (reply.extension == 0) reply.extension = context.extensions().acquire();
  context.extensions()[reply.extension].address =
      SackCounts{packet.psn, placed_ - unwrap(reply.psn, placed_), received_}.as_address();
}

}  // namespace weft
