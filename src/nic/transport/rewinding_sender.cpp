#include "nic/transport/rewinding_sender.hpp"

#include <algorithm>

namespace weft {

void RewindingSender::on_send(Time now, Packet& packet) {
  ++next_;
  // The first resend asks at once, so that progress is seen even if later packets are lost again.
  if (std::exchange(rewound_, false) || next_ == limit_) packet.set(Packet::kAckRequest);
  if (!packet.has(Packet::kAckRequest)) return;
  requested_ = next_;
  if (deadline_ == kNever) deadline_ = now + policy_.timeout;
}

void RewindingSender::on_reply(Time now, const Packet& reply, Settlement& /*settlement*/) {
  const Psn expected = unwrap(reply.psn, acknowledged_);
  if (expected > acknowledged_) {
    acknowledged_ = expected;
    limit_ = expected + span_;
    next_ = std::max(next_, expected);
    timeouts_in_a_row_ = 0;
    deadline_ = acknowledged_ < requested_ ? now + policy_.timeout : kNever;
  }
  if (reply.kind == PacketKind::nak && expected == acknowledged_) rewind();
}

bool RewindingSender::on_timeout(Time now, Settlement& /*settlement*/) {
  rewind();
  // It keeps running, so that a connection whose resend is paused still comes to an end.
  requested_ = acknowledged_ + 1;
  constexpr Time kLongest = 67_ms;  // the ACK timeout that adaptive retransmission works up to
  ++timeouts_in_a_row_;
  deadline_ = now + doubled(policy_.timeout, backs_off_ ? timeouts_in_a_row_ : 0, kLongest);
  return timeouts_in_a_row_ <= policy_.retries;
}

void RewindingSender::rewind() {
  next_ = acknowledged_;
  requested_ = acknowledged_;
  deadline_ = kNever;
  rewound_ = true;
}

}  // namespace weft
