// The congestion control `dcqcn-paper`.
#include <cmath>

#include "packet/nic/algorithms.hpp"
#include "packet/nic/cc/staged_recovery.hpp"

namespace weft {
namespace {

struct PaperSettings {
  RecoverySettings recovery;
  double gain = 0;
  Time alpha_period;
  Rate min_rate;
};

/// The paper's steps are for its links of 40 Gb/s.
RecoverySettings scaled_to(Rate line_rate, RecoverySettings recovery) {
  recovery.additive_step = recovery.additive_step.scaled(line_rate / 40_Gbps);
  recovery.hyper_step = recovery.hyper_step.scaled(line_rate / 40_Gbps);
  return recovery;
}

/// DCQCN as Zhu et al. describe it (SIGCOMM 2015): every CNP cuts at once.
class PaperDcqcn final : public StagedRecovery {
 public:
  PaperDcqcn(const PathFacts& path, const PaperSettings& settings)
      : StagedRecovery(path, scaled_to(path.line_rate, settings.recovery)), settings_(settings) {}

  void on_cnp(Time now) override {
    if (last_cnp_ != kNever) {
      const std::int64_t quiet_periods = (now - last_cnp_).count() / settings_.alpha_period.count();
      alpha_ *= std::pow(1 - settings_.gain, static_cast<double>(quiet_periods));
    }
    last_cnp_ = now;
    aim_at_current_rate();
    set_rate(std::max(rate().scaled(1 - alpha_ / 2), settings_.min_rate));
    alpha_ += settings_.gain * (1 - alpha_);
    restart_recovery(now);
    set_timer(next_stage());
  }

  void on_timer(Time now) override {
    take_timed_stage(now);
    set_timer(next_stage());
  }

 private:
  const PaperSettings& settings_;
  double alpha_ = 1;
  Time last_cnp_ = kNever;
};

CongestionScheme configure_paper(const Value& keys) {
  const PaperSettings settings{
      .recovery = {keys["increase_period"].time(), keys["increase_bytes"].bytes(),
                   keys["stages"].integer(), keys["additive_step"].rate(),
                   keys["hyper_step"].rate()},
      .gain = keys["g"].number(),
      .alpha_period = keys["alpha_period"].time(),
      .min_rate = keys["min_rate"].rate()};
  return {.make = make_with<PaperDcqcn>(settings), .cnp_gap = keys["cnp_gap"].time()};
}

}  // namespace

void add_dcqcn_paper(Catalog& catalog) {
  constexpr const char* kPaper = "Zhu et al., SIGCOMM 2015";
  catalog.controls.add(
      {"dcqcn-paper",
       "DCQCN as it was published",
       {param::number("g", "0.00390625", "The gain of alpha").range(0, 1).source(kPaper),
        param::time("alpha_period", "55us", "Alpha decays after this long without a CNP")
            .range(10_ns, 10_s)
            .source(kPaper),
        param::time("increase_period", "55us", "The time between rate increases")
            .range(10_ns, 10_s)
            .source(kPaper),
        param::size("increase_bytes", "10MB", "The data between rate increases").source(kPaper),
        param::integer("stages", "5", "Stages of fast recovery before the target rises")
            .range(0, 1e6)
            .source(kPaper),
        param::rate("additive_step", "40Mbps",
                    "The additive step of the target, for each 40 Gb/s of line rate")
            .source(kPaper),
        param::rate("hyper_step", "400Mbps",
                    "The hyper step of the target, for each 40 Gb/s of line rate"),
        param::rate("min_rate", "1Mbps", "The lowest rate"),
        param::time("cnp_gap", "50us", "The least time between a receiver's CNPs on one connection")
            .source(kPaper)}},
      configure_paper);
}

}  // namespace weft
