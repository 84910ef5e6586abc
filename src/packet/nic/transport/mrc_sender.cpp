#include "packet/nic/transport/mrc_sender.hpp"

#include "packet/nic/transport/sack.hpp"

namespace weft {
namespace {

/// The specification's timeouts are this times a power of two, up to 2^24.
constexpr Time kTimeoutUnit = 1024_ns;
constexpr Time kLongestTimeout = kTimeoutUnit * (1 << 24);
/// NCCL's plug-in for MRC retries for ever. A run must end, so it waits as long as RoCE does.
constexpr Time kPatience = 30_s;

Time automatic_timeout(const RoundTrip& trip, Time allowance, bool follows_htsim) {
  if (follows_htsim) return std::max(15_us + trip.queues.longest * 6, allowance + trip.time);
  Time timeout = kTimeoutUnit * (1 << 7);
  while (timeout < (allowance + trip.time) * 2 && timeout < kLongestTimeout) timeout += timeout;
  return timeout;
}

/// Enough to go on sending while a loss is noticed and repaired.
std::int64_t automatic_span(const RoundTrip& trip, Time allowance, bool follows_htsim) {
  constexpr std::int64_t kUnit = 128;
  const double packets = static_cast<double>(trip.packets) * (allowance / trip.time + 3);
  const auto needed = static_cast<std::int64_t>(std::min<double>(packets, kSackOffsets));
  return std::max<std::int64_t>(divide_up(needed, kUnit), follows_htsim ? 128 : 8) * kUnit;
}

}  // namespace

MrcSender::Terms MrcSender::terms_of(const RetryPolicy& policy, const RoundTrip& trip,
                                     const MrcSettings& settings) {
  Time allowance = settings.loss_rtts ? trip.time.scaled(*settings.loss_rtts)
                                      : std::max(trip.time * 2, trip.queues.skew);
  const Time timeout = policy.is_automatic
                           ? automatic_timeout(trip, allowance, settings.follows_htsim)
                           : policy.timeout;
  // The proof of a loss takes a round trip to come back, and so arrives as the timeout ends.
  if (!settings.detects_loss_early) allowance = policy.is_automatic ? timeout - trip.time : timeout;
  return {timeout, allowance,
          settings.psn_window.value_or(automatic_span(trip, allowance, settings.follows_htsim))};
}

MrcSender::MrcSender(const RetryPolicy& policy, const RoundTrip& trip, const MrcSettings& settings)
    : MrcSender(policy, trip.time, settings, terms_of(policy, trip, settings)) {}

MrcSender::MrcSender(const RetryPolicy& policy, Time base_rtt, const MrcSettings& settings,
                     const Terms& terms)
    : SelectiveSender(policy, terms.span),
      base_rtt_(base_rtt),
      least_allowance_(terms.allowance),
      linear_retries_(static_cast<std::int32_t>(settings.linear_retries)),
      allowance_follows_delay_(!settings.loss_rtts &&
                               (settings.detects_loss_early || policy.is_automatic)),
      may_probe_early_(settings.detects_loss_early && policy.is_automatic) {
  policy_.timeout = terms.timeout;
}

/// Queues that nothing trims, or that trimmed headers hold up, outlast the path's own bound.
Time MrcSender::reordering_allowance() const {
  return std::max(least_allowance_, longest_delay_ * 2);
}

Time MrcSender::timeout(std::int64_t earlier) const {
  if (earlier > 0 || !policy_.is_automatic) {
    return doubled(policy_.timeout, earlier - linear_retries_, kLongestTimeout);
  }
  // A probe proves a loss only if it leaves more than the allowance after the packet.
  return reordering_allowance() + 1_ps;
}

void MrcSender::on_reply(Time now, const Packet& reply, Settlement& settlement) {
  if (allowance_follows_delay_) {
    longest_delay_ = std::max(now - reply.sent_at - base_rtt_,
                              longest_delay_ - Time(longest_delay_.count() >> 8));
  }
  if (reply.has(Packet::kTrimmed)) [[unlikely]] {
    // The counter is the queue pair's, so the trims of one round of packets are one retry.
    if (take_nack(reply, settlement)) {
      prepare_resend(now, reply.sent_at >= stall_.last_retry, settlement);
    }
  } else if (take_sack(now, reply, settlement)) {
    stall_ = {};
    doubt_ = Doubt::none;
  } else if (doubt_ == Doubt::probing && has_resend()) {
    prepare_resend(now, stall_.stage == Stage::probing_early, settlement);
  }
}

/// The path answers, so the timer starts afresh, but only progress clears the retry counter.
[[gnu::noinline]] void MrcSender::prepare_resend(Time now, bool is_retry, Settlement& settlement) {
  if (is_retry) count_retry(now);
  // A window holds at least one packet. Without a pause, the headers of enough such senders would
  // fill the link, and no data would pass again.
  const Time pause = stall_.retries > linear_retries_ ? (now - stall_.since) / 4 : Time{};
  if (pause > Time{}) settlement.pause_until(now + pause);
  timeouts_in_a_row_ = 0;
  stall_.stage = Stage::sending;
  doubt_ = Doubt::none;
  deadline_ = stall_.is_spent ? now : now + pause + timeout(0);
}

void MrcSender::count_retry(Time now) {
  if (stall_.retries++ == 0) stall_.since = now;
  stall_.last_retry = now;
  stall_.is_spent = policy_.has_automatic_retries ? now - stall_.since >= kPatience
                                                  : stall_.retries > policy_.retries;
}

bool MrcSender::on_timeout(Time now, Settlement& settlement) {
  if (stall_.is_spent) return false;
  if (probes_early()) {
    stall_.stage = Stage::probing_early;
  } else {
    stall_.stage = Stage::timed_out;
    ++timeouts_in_a_row_;
    count_retry(now);
  }
  if (policy_.is_automatic) {
    doubt_ = Doubt::probing;
  } else {
    lose_all(settlement);
  }
  deadline_ = now + doubled(policy_.timeout, timeouts_in_a_row_ - linear_retries_, kLongestTimeout);
  if (policy_.has_automatic_retries && stall_.retries > 0) {
    deadline_ = std::min(deadline_, stall_.since + kPatience);
  }
  return !stall_.is_spent;
}

std::int64_t MrcSender::retries_spent() const { return stall_.retries - 1; }

}  // namespace weft
