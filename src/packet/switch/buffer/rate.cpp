// The buffer policy `rate`.
#include "packet/switch/algorithms.hpp"

namespace weft {
namespace {

/// A port's share of the pool follows the rate at which it is offered packets that must wait, plus
/// the rate at which it sends. A burst is offered many times its port's rate, and so outweighs
/// ports that are merely congested. Idle ports keep a little weight, which holds room back for it.
class RateShares final : public BufferPolicy {
 public:
  RateShares(Time interval, double idle_weight) : interval_(interval), idle_weight_(idle_weight) {}

  void on_start(SwitchView& view) override {
    ports_.resize(view.ports());
    measure(view);
  }

  Bytes limit(const BufferClaim& claim, SwitchView& view) override {
    if (view.now() >= measured_at_ + interval_) measure(view);
    Meter& meter = ports_[claim.port];
    meter.offered += claim.arriving;
    // A burst counts at once, as it would overflow before the next measurement.
    const double gain = std::max(rate_of(meter.offered, interval_).real() - meter.weight, 0.0);
    return claim.pool.scaled(claim.alpha * (meter.weight + gain) / (total_weight_ + gain));
  }

 private:
  struct Meter {
    Bytes offered;
    Bytes sent_before;
    double weight = 0;
  };

  void measure(const SwitchView& view) {
    const Time elapsed = std::max(view.now() - measured_at_, interval_);
    measured_at_ = view.now();
    total_weight_ = 0;
    for (std::size_t index = 0; index < ports_.size(); ++index) {
      const auto port = static_cast<PortId>(index);
      Meter& meter = ports_[port];
      const Bytes moved = std::exchange(meter.offered, 0_B) + view.sent(port) -
                          std::exchange(meter.sent_before, view.sent(port));
      meter.weight = rate_of(moved, elapsed).real() + idle_weight_ * view.rate(port).real();
      total_weight_ += meter.weight;
    }
  }

  Time interval_;
  double idle_weight_;
  Time measured_at_;
  std::vector<Meter> ports_;
  double total_weight_ = 0;
};

}  // namespace

void add_rate_buffer(Catalog& catalog) {
  catalog.buffers.add(
      {"rate",
       "A port's part follows its measured receive and transmit rates, times `alpha`",
       {param::time("interval", "2us", "The time over which rates are measured").range(1_ns, 1_s),
        param::number("idle_weight", "0.25",
                      "The weight of an idle port, as a share of its line rate")
            .range(1e-3, 100)}},
      [](const Value& keys) {
        return Buffering{[interval = keys["interval"].time(), idle = keys["idle_weight"].number()] {
          return std::make_unique<RateShares>(interval, idle);
        }};
      });
}

}  // namespace weft
