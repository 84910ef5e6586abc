// The congestion control `dcqcn`, as mlx5 NICs run it.
#include <cmath>

#include "packet/nic/algorithms.hpp"
#include "packet/nic/cc/path_scaling.hpp"
#include "packet/nic/cc/staged_recovery.hpp"

namespace weft {
namespace {

/// mlx5 keeps alpha and its gain as fractions of this.
constexpr double kFixedPointOne = 1024;

// mlx5 lists one set of values for every speed. A cut takes a share of the rate, so with those a
// fast link would idle for tens of milliseconds after one burst. These are the HPCC simulator's
// presets for 100G, which give mlx5's own values at 25G.
constexpr Rate kPresetLineRate = 100_Gbps;
constexpr PublishedRate kMlx5Step{"rpg_ai_rate", 20_Mbps, kPresetLineRate};
constexpr PublishedRate kMlx5HyperStep{"rpg_hai_rate", 200_Mbps, kPresetLineRate};

struct Mlx5Recovery {
  std::optional<Time> period;
  Bytes bytes;
  std::int64_t threshold = 0;
  ScaledRate additive_step;
  ScaledRate hyper_step;

  RecoverySettings on(const PathFacts& path) const {
    const Time in_proportion = (300_us).scaled(std::min(kPresetLineRate / path.line_rate, 1.));
    return {period.value_or(std::max(in_proportion, path.base_rtt)), bytes, threshold,
            additive_step.on(path), hyper_step.on(path)};
  }
};

struct Mlx5Settings {
  Mlx5Recovery recovery;
  Time cut_period;
  Time alpha_period;
  double alpha_kept = 0;
  double initial_alpha = 0;
  double cut_per_alpha = 0;
  double least_kept = 0;
  Rate min_rate;
  Rate rate_on_first_cnp;
  bool clamp_target = false;
};

/// DCQCN as Mellanox NICs run it: a CNP only raises flags, and two periodic timers act on them.
/// Neither timer ticks here while its flag is down; what it would have done is worked out later.
class Mlx5Dcqcn final : public StagedRecovery {
 public:
  Mlx5Dcqcn(const PathFacts& path, const Mlx5Settings& settings)
      : StagedRecovery(path, settings.recovery.on(path)), settings_(settings) {}

  void on_cnp(Time now) override {
    if (alpha_due_ == kNever) {
      begin(now);
    } else {
      update_alpha(now);
      notified_ = true;
    }
    if (next_cut_ == kNever) {
      next_cut_ =
          cut_origin_ +
          settings_.cut_period * ((now - cut_origin_).count() / settings_.cut_period.count() + 1);
    }
    set_timer(std::min(next_cut_, next_stage()));
  }

  void on_timer(Time now) override {
    if (now == next_cut_) {
      cut(now);
    } else {
      take_timed_stage(now);
    }
    set_timer(std::min(next_cut_, next_stage()));
  }

 private:
  void begin(Time now) {
    alpha_ = settings_.initial_alpha;
    alpha_due_ = now + settings_.alpha_period;
    cut_origin_ = now;
    if (settings_.rate_on_first_cnp > Rate{}) set_rate(settings_.rate_on_first_cnp);
    aim_at_current_rate();
  }

  void update_alpha(Time now) {
    if (now < alpha_due_) return;
    const std::int64_t quiet_periods = (now - alpha_due_).count() / settings_.alpha_period.count();
    alpha_ = alpha_ * settings_.alpha_kept +
             (std::exchange(notified_, false) ? 1 - settings_.alpha_kept : 0);
    if (quiet_periods > 0) {
      alpha_ *= std::pow(settings_.alpha_kept, static_cast<double>(quiet_periods));
    }
    alpha_due_ += settings_.alpha_period * (quiet_periods + 1);
  }

  void cut(Time now) {
    update_alpha(now);
    // Without the clamp, an unbroken run of cuts keeps the target from before the first.
    if (settings_.clamp_target || has_raised()) aim_at_current_rate();
    const double kept = std::max(1 - alpha_ * settings_.cut_per_alpha, settings_.least_kept);
    set_rate(std::max(rate().scaled(kept), settings_.min_rate));
    restart_recovery(now);
    next_cut_ = kNever;
  }

  const Mlx5Settings& settings_;
  double alpha_ = 0;
  bool notified_ = false;
  Time alpha_due_ = kNever;
  Time cut_origin_;
  Time next_cut_ = kNever;
};

/// A bare number has the unit that the file of the same name has under sysfs.
Params mlx5_params() {
  const auto period = [](const char* key, const char* fallback, const char* help) {
    return param::time(key, fallback, help).range(10_ns, 10_s).bare("us");
  };
  const auto rate = [](const char* key, const char* fallback, const char* help) {
    return param::rate(key, fallback, help).range(0_Mbps, 100'000_Gbps).bare("Mbps");
  };
  Params params = {
      period("rpg_time_reset", "auto",
             "The time between rate increases. `auto` is 300us up to 100Gbps and shorter in "
             "proportion above, but at least a round trip")
          .or_word("auto"),
      param::integer("rpg_byte_reset", "32767",
                     "The bytes sent between rate increases. 0 counts time alone")
          .range(0, 1e12),
      param::integer("rpg_threshold", "1", "Stages of fast recovery before the target rises")
          .range(0, 1e6),
      kMlx5Step.param("The additive step of the target").range(0_Mbps, 100'000_Gbps).bare("Mbps"),
      kMlx5HyperStep.param("The hyper step of the target").range(0_Mbps, 100'000_Gbps).bare("Mbps"),
      param::integer("rpg_gd", "11",
                     "A cut takes alpha / 2^rpg_gd of the rate, with alpha out of 1,024")
          .range(1, 20),
      param::number("rpg_min_dec_fac", "50", "The percentage of the rate that a cut keeps at least")
          .range(0, 100)
          .bare("%"),
      rate("rpg_min_rate", "1Mbps", "The lowest rate")
          .range(1_Mbps, 100'000_Gbps)
          .alias("min_rate"),
      period("rate_reduce_monitor_period", "4us", "The least time between cuts"),
      period("dce_tcp_rtt", "1us", "The time between updates of alpha"),
      param::number("dce_tcp_g", "1019", "The weight of the old alpha in an update, out of 1,024")
          .range(0, kFixedPointOne),
      param::number("initial_alpha_value", "1023", "Alpha at the first CNP, out of 1,024")
          .range(0, kFixedPointOne),
      rate("rate_to_set_on_first_cnp", "0", "The rate at the first CNP. 0 keeps the line rate"),
      param::boolean("clamp_tgt_rate", "false",
                     "Whether every cut sets the target to the rate before it"),
      period("min_time_between_cnps", "4us",
             "The least time between a receiver's CNPs on one connection")
          .range(0_ns, 10_s)};
  for (Param& param : params) param.origin = "mlx5";
  return params;
}

CongestionScheme configure_mlx5(const Value& keys) {
  const Mlx5Settings settings{
      .recovery = {keys["rpg_time_reset"].if_is<Time>(), Bytes(keys["rpg_byte_reset"].integer()),
                   keys["rpg_threshold"].integer(), ScaledRate(kMlx5Step, keys),
                   ScaledRate(kMlx5HyperStep, keys)},
      .cut_period = keys["rate_reduce_monitor_period"].time(),
      .alpha_period = keys["dce_tcp_rtt"].time(),
      .alpha_kept = keys["dce_tcp_g"].number() / kFixedPointOne,
      .initial_alpha = keys["initial_alpha_value"].number() / kFixedPointOne,
      .cut_per_alpha = kFixedPointOne / static_cast<double>(1 << keys["rpg_gd"].integer()),
      .least_kept = keys["rpg_min_dec_fac"].number() / 100,
      .min_rate = keys["rpg_min_rate"].rate(),
      .rate_on_first_cnp = keys["rate_to_set_on_first_cnp"].rate(),
      .clamp_target = keys["clamp_tgt_rate"].boolean()};
  return {.make = make_with<Mlx5Dcqcn>(settings), .cnp_gap = keys["min_time_between_cnps"].time()};
}

}  // namespace

void add_dcqcn(Catalog& catalog) {
  catalog.controls.add(
      {"dcqcn", "DCQCN as mlx5 NICs run it. A bare number has the unit that it has under sysfs",
       mlx5_params()},
      configure_mlx5);
}

}  // namespace weft
