#include "packet/nic/transport/selective_receiver.hpp"

#include "packet/nic/transport/sack.hpp"

namespace weft {

Reception SelectiveReceiver::on_data(const Packet& packet, Packet& reply) {
  if (packet.has(Packet::kTrimmed)) {
    reply.kind = PacketKind::nak;
    reply.resize(std::max(reply.size() - policy_.nack_shorter_by, 1_B));
    return {.replies = true};
  }
  Reception reception = window_.add(packet);
  unreported_bytes_ += std::max(packet.size(), 1_KiB);
  if (reception.distance > 0) {
    const Psn psn = window_.expected() + reception.distance;
    oldest_unreported_ = std::min(oldest_unreported_, psn);
    newest_unreported_ = std::max(newest_unreported_, psn);
    reception.replies |= policy_.on_disorder;
  }
  const bool outgrows_bitmap =
      newest_unreported_ - std::max(oldest_unreported_, window_.expected()) >= kBitmap - 1;
  reception.replies = reception.replies || packet.has(Packet::kMarked) ||
                      unreported_bytes_ >= policy_.every || outgrows_bitmap;
  return reception;
}

void SelectiveReceiver::report(Packet& reply) {
  if (reply.kind == PacketKind::nak) return;  // it names the trimmed packet alone
  const Psn expected = window_.expected();
  reply.psn = static_cast<std::uint32_t>(expected);
  // With room to spare the bitmap reaches back, which makes up for a lost SACK.
  const Psn first = std::max(std::min(oldest_unreported_, window_.end() - kBitmap), expected);
  write_sack(reply, {first - expected, window_.arrived_from(first)});
  unreported_bytes_ = 0_B;
  if (newest_unreported_ >= first + kBitmap) {
    oldest_unreported_ = first + kBitmap;
  } else {
    oldest_unreported_ = kNone;
    newest_unreported_ = 0;
  }
}

}  // namespace weft
