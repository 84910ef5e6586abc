#include "packet/nic/transport/rewinding_sender.hpp"

#include <algorithm>

namespace weft {

Param first_timeout_param() {
  return param::time("first_timeout", "auto",
                     "The first timeout after progress, which doubles up to `nic.timeout`. `auto` "
                     "is 1ms or four round trips, whichever is longer; or `nic.timeout` itself, if "
                     "you set that")
      .range(1_ns, 3600_s)
      .or_word("auto");
}

RetrySchedule retry_schedule(const RetryPolicy& policy, const RoundTrip& trip,
                             std::optional<Time> first) {
  if (!policy.is_automatic) {
    return {std::min(first.value_or(policy.timeout), policy.timeout), policy.timeout};
  }
  constexpr Time kNcclTimeout = 4096_ns * (1 << 20);  // NCCL_IB_TIMEOUT=20
  const Time start = first.value_or(std::max(kFirstTimeout, trip.time * 4));
  return {start, std::max(kNcclTimeout, start)};
}

void RewindingSender::on_send(Time now, Packet& packet) {
  ++next_;
  // The first resend asks at once, so that progress is seen even if later packets are lost again.
  if (std::exchange(rewound_, false) || next_ == limit_) packet.set(Packet::kAckRequest);
  if (!packet.has(Packet::kAckRequest)) return;
  requested_ = next_;
  if (deadline_ == kNever) deadline_ = now + schedule_.first;
}

void RewindingSender::on_reply(Time now, const Packet& reply, Settlement& /*settlement*/) {
  const Psn expected = unwrap(reply.psn, acknowledged_);
  if (expected > acknowledged_) {
    acknowledged_ = expected;
    limit_ = expected + span_;
    next_ = std::max(next_, expected);
    timeouts_in_a_row_ = 0;
    deadline_ = acknowledged_ < requested_ ? now + schedule_.first : kNever;
    // A probe's reply also reports the packets before a lost one that asked for no ACK.
    const bool shows_the_gap =
        doubt_ == Doubt::probing && reply.sent_at >= probed_at_ && expected < doubted_;
    if (!shows_the_gap) doubt_ = Doubt::none;
  }
  if (reply.kind == PacketKind::nak && expected == acknowledged_) rewind();
}

bool RewindingSender::on_timeout(Time now, Settlement& /*settlement*/) {
  if (timeouts_in_a_row_ == 0) stalled_since_ = now - schedule_.first;
  if (doubt_ != Doubt::proven) ++timeouts_in_a_row_;
  if (!schedule_.is_adaptive() || doubt_ == Doubt::proven) {
    rewind();
    // The timer keeps running, so that a connection whose resend is paused still comes to an end.
    requested_ = acknowledged_ + 1;
  } else if (std::exchange(doubt_, Doubt::probing) == Doubt::none) {
    probed_at_ = now;
    doubted_ = requested_;
  }
  deadline_ = now + doubled(schedule_.first, timeouts_in_a_row_, schedule_.longest);
  if (!schedule_.is_adaptive()) return timeouts_in_a_row_ <= policy_.retries;
  deadline_ = std::min(deadline_, gives_up_at());
  return now < gives_up_at();
}

void RewindingSender::on_probes_answered(Time now, Time rtt) {
  doubt_ = Doubt::proven;
  // A sprayed probe may have found shorter queues than the data did.
  constexpr std::int64_t kRttsOfSkew = 4;
  deadline_ = may_reorder_ ? now + rtt * kRttsOfSkew : now;
}

Time RewindingSender::gives_up_at() const {
  constexpr Time kLongerThanAnyRun = 3600_s * 24 * 31;
  const std::int64_t most = kLongerThanAnyRun.count() / schedule_.longest.count();
  return stalled_since_ + schedule_.longest * std::clamp<std::int64_t>(policy_.retries, 1, most);
}

void RewindingSender::rewind() {
  next_ = acknowledged_;
  requested_ = acknowledged_;
  deadline_ = kNever;
  rewound_ = true;
  doubt_ = Doubt::none;
}

}  // namespace weft
