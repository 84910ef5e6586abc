#include "nic/algorithms.hpp"

namespace weft {
namespace {

struct TimelySettings {
  Time low;
  Time high;
  Time min_rtt;
  double gain = 0;
  double beta = 0;
  Rate additive_step;
  Rate hyper_step;
  Rate min_rate;
};

/// Mittal et al., SIGCOMM 2015: once a round, by the RTT and its gradient.
class Timely final : public CongestionControl {
 public:
  Timely(const PathFacts& path, const TimelySettings& settings)
      : CongestionControl(path), settings_(settings) {}

  void on_ack(const Ack& ack) override {
    if (!ack.ends_round) return;
    const Time before = std::exchange(last_rtt_, ack.rtt);
    if (before == kNever) return;
    gradient_ += settings_.gain * ((ack.rtt - before) / settings_.min_rtt - gradient_);
    if (ack.rtt < settings_.low || (ack.rtt <= settings_.high && gradient_ <= 0)) {
      constexpr int kIncreasesBeforeHyper = 5;
      set_rate(rate() + (increases_++ < kIncreasesBeforeHyper ? settings_.additive_step
                                                              : settings_.hyper_step));
      return;
    }
    const double pressure = ack.rtt > settings_.high ? 1 - settings_.high / ack.rtt : gradient_;
    set_rate(
        std::max(rate().scaled(std::max(1 - settings_.beta * pressure, 0.0)), settings_.min_rate));
    increases_ = 0;
  }

 private:
  const TimelySettings& settings_;
  Time last_rtt_ = kNever;
  double gradient_ = 0;
  std::int64_t increases_ = 0;
};

CongestionScheme configure_timely(const Value& keys) {
  return {.make = make_with<Timely>(TimelySettings{
              keys["t_low"].time(), keys["t_high"].time(), keys["min_rtt"].time(),
              keys["gain"].number(), keys["beta"].number(), keys["additive_step"].rate(),
              keys["hyper_step"].rate(), keys["min_rate"].rate()}),
          .reads_acks = true};
}

}  // namespace

void add_timely(Catalog& catalog) {
  Params params = {
      param::time("t_low", "50us", "Under this RTT it always speeds up"),
      param::time("t_high", "500us", "Over this RTT it always slows down"),
      param::time("min_rtt", "20us", "Scales the gradient").range(1_ns, 1_s),
      param::number("gain", "0.875", "The weight of a new sample of the gradient").range(0, 1),
      param::number("beta", "0.8", "The strength of a decrease").range(0, 1),
      param::rate("additive_step", "100Mbps", "An increase").range(0_Mbps, 100'000_Gbps),
      param::rate("hyper_step", "500Mbps", "An increase after five in a row")
          .range(0_Mbps, 100'000_Gbps),
      param::rate("min_rate", "1Gbps", "The lowest rate")};
  for (Param& param : params) param.origin = "the HPCC simulator's presets for 100G";
  catalog.controls.add({"timely", "TIMELY: by the RTT and its gradient, with no window", params},
                       configure_timely);
}

}  // namespace weft
