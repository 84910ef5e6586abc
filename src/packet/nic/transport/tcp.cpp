// The transport `tcp`.
#include <bit>

#include "packet/nic/algorithms.hpp"
#include "packet/nic/transport/selective_receiver.hpp"
#include "packet/nic/transport/selective_sender.hpp"

namespace weft {
namespace {

constexpr std::int64_t kTcpSpan = 60'000;
constexpr Time kLongestRto = 120_s;

/// Loss recovery as Linux does it: SACK with RACK and a tail loss probe (RFC 8985), and the
/// retransmission timer of RFC 6298, whose floor is the NIC's `timeout`.
class TcpSender final : public SelectiveSender {
 public:
  TcpSender(const RetryPolicy& policy, Time base_rtt)
      : SelectiveSender(policy, kTcpSpan),
        least_rtt_(base_rtt),
        smoothed_rtt_(base_rtt),
        variation_(base_rtt / 2) {}

  void on_reply(Time now, const Packet& reply, Settlement& settlement) override {
    const Time rtt = now - reply.sent_at;
    variation_ += (std::max(rtt - smoothed_rtt_, smoothed_rtt_ - rtt) - variation_) / 4;
    smoothed_rtt_ += (rtt - smoothed_rtt_) / 8;
    if (unwrap(reply.psn, acknowledged_) > acknowledged_) probed_ = false;
    seen_reordering_ |= reply.sent_at < std::exchange(last_echoed_, reply.sent_at);
    beyond_gap_ = std::popcount(reply.sack().bits);
    SelectiveSender::on_reply(now, reply, settlement);
  }

  bool on_timeout(Time now, Settlement& settlement) override {
    if (!std::exchange(probed_, true) && lose_newest(now, settlement)) return true;
    return SelectiveSender::on_timeout(now, settlement);
  }

 private:
  /// On a path that has kept its order, three segments beyond a gap prove the loss.
  Time reordering_allowance() const override {
    return !seen_reordering_ && beyond_gap_ >= 3 ? Time{} : least_rtt_ / 4;
  }

  Time timeout(std::int64_t earlier) const override {
    const Time rto = std::max(smoothed_rtt_ + variation_ * 4, policy_.timeout);
    constexpr Time kTwoTicks = 2_ms;
    if (!probed_) return std::min(smoothed_rtt_ * 2 + kTwoTicks, rto);
    return doubled(rto, earlier, kLongestRto);
  }

  Time least_rtt_;
  Time smoothed_rtt_;
  Time variation_;
  Time last_echoed_;
  int beyond_gap_ = 0;
  bool seen_reordering_ = false;
  bool probed_ = false;
};

Transport configure_tcp(const Value& keys) {
  return {.make_sender =
              [](const RetryPolicy& policy, const RoundTrip& trip) {
                return std::make_unique<TcpSender>(policy, trip.time);
              },
          .make_receiver =
              [] {
                return std::make_unique<SelectiveReceiver>(
                    SackPolicy{.span = kTcpSpan, .on_disorder = true});
              },
          .feedback = Transport::Feedback::selective,
          .default_timeout = 200_ms,
          .default_control = "cubic",
          .kernel_latency = keys["kernel_latency"].time(),
          .max_rate = keys["rate"].value_or(Rate::max())};
}

}  // namespace

void add_tcp(Catalog& catalog) {
  catalog.transports.add(
      {"tcp",
       "A kernel's TCP, with SACK. Its timeout, 200ms, is the floor of a timer that follows the "
       "RTT "
       "and doubles",
       {param::time("kernel_latency", "10us",
                    "What the two kernels add to each packet, data or ACK")
            .range(0_ps, 1_s),
        param::rate("rate", "42Gbps",
                    "The most that one connection's processor core can move, on the wire")
            .or_word("off")
            .source("Cai et al., SIGCOMM 2021")}},
      configure_tcp);
}

}  // namespace weft
