// The congestion control `timely`.
#include "packet/nic/algorithms.hpp"
#include "packet/nic/cc/path_scaling.hpp"

namespace weft {
namespace {

constexpr PublishedRate kTimelyStep{"additive_step", 100_Mbps, 100_Gbps};
constexpr PublishedRate kTimelyHyperStep{"hyper_step", 500_Mbps, 100_Gbps};
constexpr PublishedRate kTimelyMinRate{"min_rate", 1_Gbps, 100_Gbps};

struct TimelySettings {
  std::optional<Time> low;
  std::optional<Time> high;
  std::optional<Time> min_rtt;
  double gain = 0;
  double beta = 0;
  ScaledRate additive_step;
  ScaledRate hyper_step;
  ScaledRate min_rate;
};

/// Mittal et al., SIGCOMM 2015: once a round, by the RTT and its gradient.
class Timely final : public CongestionControl {
 public:
  Timely(const PathFacts& path, const TimelySettings& settings)
      : CongestionControl(path),
        settings_(settings),
        min_rtt_(settings.min_rtt.value_or(std::max(path.base_rtt, 20_us))),
        low_(settings.low.value_or(std::max(path.base_rtt, 20_us) + 30_us)),
        high_(settings.high.value_or(std::max(path.base_rtt, 20_us) + 480_us)) {}

  void on_ack(const Ack& ack) override {
    if (!ack.ends_round) return;
    const Time before = std::exchange(last_rtt_, ack.rtt);
    if (before == kNever) return;
    gradient_ += settings_.gain * ((ack.rtt - before) / min_rtt_ - gradient_);
    if (ack.rtt < low_ || (ack.rtt <= high_ && gradient_ <= 0)) {
      constexpr int kIncreasesBeforeHyper = 5;
      set_rate(rate() + (increases_++ < kIncreasesBeforeHyper ? settings_.additive_step.on(path())
                                                              : settings_.hyper_step.on(path())));
      return;
    }
    const double pressure = ack.rtt > high_ ? 1 - high_ / ack.rtt : gradient_;
    set_rate(std::max(rate().scaled(std::max(1 - settings_.beta * pressure, 0.0)),
                      settings_.min_rate.on(path())));
    increases_ = 0;
  }

 private:
  const TimelySettings& settings_;
  Time min_rtt_;
  Time low_;
  Time high_;
  Time last_rtt_ = kNever;
  double gradient_ = 0;
  std::int64_t increases_ = 0;
};

CongestionScheme configure_timely(const Value& keys) {
  return {
      .make = make_with<Timely>(TimelySettings{
          keys["t_low"].if_is<Time>(), keys["t_high"].if_is<Time>(), keys["min_rtt"].if_is<Time>(),
          keys["gain"].number(), keys["beta"].number(), ScaledRate(kTimelyStep, keys),
          ScaledRate(kTimelyHyperStep, keys), ScaledRate(kTimelyMinRate, keys)}),
      .reads_acks = true};
}

}  // namespace

void add_timely(Catalog& catalog) {
  Params params = {
      param::time("t_low", "auto",
                  "Under this RTT it always speeds up. `auto` is 50us, and more by what the base "
                  "RTT is over 20us")
          .or_word("auto"),
      param::time("t_high", "auto",
                  "Over this RTT it always slows down. `auto` is 500us, and more in the same way")
          .or_word("auto"),
      param::time("min_rtt", "auto",
                  "Scales the gradient. `auto` is the base RTT, and at least 20us")
          .range(1_ns, 1_s)
          .or_word("auto"),
      param::number("gain", "0.875", "The weight of a new sample of the gradient").range(0, 1),
      param::number("beta", "0.8", "The strength of a decrease").range(0, 1),
      kTimelyStep.param("An increase").range(0_Mbps, 100'000_Gbps),
      kTimelyHyperStep.param("An increase after five in a row").range(0_Mbps, 100'000_Gbps),
      kTimelyMinRate.param("The lowest rate")};
  for (Param& param : params) param.origin = "the HPCC simulator's presets for 100G";
  catalog.controls.add({"timely", "TIMELY: by the RTT and its gradient, with no window", params},
                       configure_timely);
}

}  // namespace weft
