#include "nic/transport/rewinding_sender.hpp"

#include <algorithm>

namespace weft {

void RewindingSender::on_send(Time now, Packet& packet) {
  ++next_;
  // The first resend asks at once, so that progress is seen even if later packets are lost again.
  if (std::exchange(rewound_, false)) packet.set(Packet::kAckRequest);
  if (!packet.has(Packet::kAckRequest)) return;
  requested_ = next_;
  if (deadline_ == kNever) deadline_ = now + policy_.timeout;
}

void RewindingSender::on_reply(Time now, const Packet& reply, Settlement& /*settlement*/) {
  const Psn expected = unwrap(reply.psn, acknowledged_);
  if (expected > acknowledged_) {
    acknowledged_ = expected;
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
  deadline_ = now + policy_.timeout;
  return ++timeouts_in_a_row_ <= policy_.retries;
}

void RewindingSender::rewind() {
  next_ = acknowledged_;
  requested_ = acknowledged_;
  deadline_ = kNever;
  rewound_ = true;
}

}  // namespace weft
