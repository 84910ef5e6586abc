#include "studies/tune/ranges.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace weft {
namespace {

template <class Unit>
Knob::Range span(Quantity<Unit> low, Quantity<Unit> high, Quantity<Unit> step) {
  return {low.real(), high.real(), step.real()};
}

}  // namespace

KnobRanges control_ranges(const std::string& control, Rate line_rate) {
  // From `least` up to a share of the line rate, in the whole Mb/s that NICs take.
  const auto rates = [line_rate](Rate least, double share) {
    const Rate most = 1_Mbps * std::llround(line_rate.scaled(share) / 1_Mbps);
    return span(least, std::max(most, least * 2), 1_Mbps);
  };
  const std::map<std::string, KnobRanges> all = {
      {"dcqcn",
       {{"rpg_time_reset", span(10_us, 1500_us, 1_us)},
        {"rpg_ai_rate", rates(5_Mbps, 0.01)},
        {"rpg_hai_rate", rates(50_Mbps, 0.05)},
        {"rpg_min_dec_fac", {50, 98, 1}},
        {"rpg_min_rate", rates(1_Mbps, 0.01)},
        {"rate_reduce_monitor_period", span(2_us, 200_us, 1_us)}}},
      {"dcqcn-paper",
       {{"g", {0.001, 0.25, 0.001}},
        {"increase_period", span(10_us, 1500_us, 1_us)},
        {"additive_step", span(5_Mbps, 1_Gbps, 1_Mbps)},
        {"hyper_step", span(50_Mbps, 4_Gbps, 1_Mbps)},
        {"cnp_gap", span(4_us, 200_us, 1_us)}}},
      {"spectrum-x",
       {{"target_delay", span(500_ns, 50_us, 100_ns)},
        {"max_increase", {1.1, 4, 0.1}},
        {"additive_step", span(100_B, 32_KB, 100_B)}}},
      {"switch-rate",
       {{"target_queue", span(200_ns, 50_us, 100_ns)},
        {"rate_gain", {0.05, 1.5, 0.01}},
        {"queue_gain", {0.02, 1, 0.01}}}},
      {"nscc",
       {{"target_delay", span(1_us, 100_us, 100_ns)},
        {"max_window", {0.5, 6, 0.1}},
        {"gamma", {0.1, 1, 0.01}}}},
      {"ib-cc",
       {{"threshold", {1, 15, 1}},
        {"marking_rate", {1, 2000, 1}},
        {"ccti_increase", {1, 16, 1}},
        {"ccti_timer", span(2_us, 1_ms, 1_us)}}},
      {"hpcc", {{"eta", {0.8, 1.2, 0.01}}, {"additive_step", rates(10_Mbps, 0.01)}}},
      {"timely",
       {{"t_low", span(5_us, 200_us, 1_us)},
        {"t_high", span(200_us, 2_ms, 1_us)},
        {"beta", {0.1, 1, 0.01}},
        {"additive_step", rates(10_Mbps, 0.02)},
        {"hyper_step", rates(50_Mbps, 0.05)}}},
      {"dctcp", {{"g", {0.004, 0.5, 0.001}}, {"additive_step", rates(50_Mbps, 0.05)}}},
      {"cubic",
       {{"initial_window", {4, 1000, 1}},
        {"max_window", span(256_KB, 64_MB, 1_KB)},
        {"beta", {0.3, 0.95, 0.01}}}}};
  const auto found = all.find(control);
  return found == all.end() ? KnobRanges{} : found->second;
}

KnobRanges ecn_ranges(Bytes pool, Rate port_rate) {
  // Marks that began near the pool's limit would leave the congestion to pauses or drops.
  const auto at_most = [&](Time queue, double share_of_pool) {
    const Bytes most = std::min(bytes_in(queue, port_rate), pool.scaled(share_of_pool));
    return std::max(1_KB * (most.count() / 1000), 20_KB);
  };
  return {{"min", span(5_KB, at_most(100_us, 0.125), 1_KB)},
          {"max", span(10_KB, at_most(400_us, 0.25), 1_KB)},
          {"probability", {0.01, 1, 0.01}}};
}

bool hears_ecn(const std::string& control) {
  const std::array deaf = {"none", "switch-rate", "ib-cc", "hpcc", "timely"};
  return std::ranges::count(deaf, control) == 0;
}

}  // namespace weft
