#include "flow/retries.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "runtime/giving_up.hpp"
#include "wire/congestion_control.hpp"
#include "wire/transport.hpp"

namespace weft {
namespace {

struct Unheard final : Settlement {
  void on_delivered(const Transmission& /*transmission*/) override {}
  void on_lost(const Transmission& /*transmission*/, Loss /*how*/) override {}
};

}  // namespace

Retries::Retries(const NicConfig& sender, const Transport& transport, Time round_trip, Rate rate)
    : round_trip_(round_trip), repair_(round_trip) {
  if (!transport.has_acks()) {
    gives_up_after_ = kStarvation;
    why_given_up_ = reason_starved();
    return;
  }
  constexpr std::size_t kMostTimeouts = 100'000;
  const std::int64_t packets = sender.framing.packets(bytes_in(round_trip, rate));
  const auto timer = transport.make_sender(sender.retry_policy(transport), {round_trip, packets});
  Packet packet;
  packet.set(Packet::kAckRequest);
  timer->on_send({}, packet);
  Unheard unheard;
  while (timer->deadline() < limits::kHorizon && timeouts_.size() < kMostTimeouts) {
    const Time now = timeouts_.emplace_back(timer->deadline());
    if (timer->on_timeout(now, unheard)) continue;
    gives_up_after_ = now;
    why_given_up_ = reason_retries_spent(timer->retries_spent());
    break;
  }
  if (timeouts_.empty()) return;
  // A receiver that takes any order and reports no gaps leaves each loss to the timer.
  if (transport.takes_any_order && transport.feedback == Transport::Feedback::cumulative) {
    repair_ += timeouts_[0];
  }
  // A path that has a window, or whose control measures it, is probed at a steady pace.
  const auto control =
      sender.control.make({rate, round_trip, sender.framing.frame(), {round_trip, rate}});
  if (control->window() != Bytes::max() || control->probe_gap() != kNever) {
    probe_period_ = sender.planes.probe_timeout;
  }
}

Time Retries::resumes_after(Time outage) const {
  const auto next = std::ranges::lower_bound(timeouts_, outage);
  Time tried = next == timeouts_.end() ? outage : *next;
  if (probe_period_ != kNever) {
    tried = std::min(tried, probe_period_ * divide_up(outage.count(), probe_period_.count()));
  }
  return tried + round_trip_;
}

}  // namespace weft
