#include "flow/sampling.hpp"

#include <algorithm>
#include <cmath>

#include "flow/flow_network.hpp"
#include "flow/lessons.hpp"

namespace weft {
namespace {

using Exposure = Regime::Exposure;

/// Setting up a link, several times over, costs about as much as this many packets.
constexpr double kPacketsPerLink = 16;
/// A regime is sampled once it has lasted, or will last, for this share of its job.
constexpr double kTellingShare = 0.03;

/// Each job has an equal part. Rates alone are furthest off where single paths collide, so those
/// get the most.
double budget_of(const Scenario& scenario, const Job& job, bool meets_congestion) {
  const double packets = scenario.packets;
  double budget = std::min(packets * 0.025, 3e5);
  if (meets_congestion && keeps_to_one_path(job)) {
    // Credits spread at once, where pauses and congestion control take milliseconds.
    const double share = scenario.credits() ? 0.07 : 0.18;
    budget = std::clamp(packets * share, 1e5, std::min(8e5 + 0.003 * packets, 8e6));
  }
  return budget / static_cast<double>(scenario.jobs.size());
}

/// The next sample of its regime is of other activities, and ever rarer.
void put_off(const Moving& moving, Time now) {
  auto& [regime, correction] = *moving.regime;
  const Time after = correction.time_in_use(now) * 2 + moving.remaining(now) * 3 / 2;
  correction.next_sample = regime.exposure == Exposure::clear ? kNever : after + 1_ps;
}

}  // namespace

double most_sampled_packets(const Scenario& scenario) {
  double packets = 0;
  for (const Job& job : scenario.jobs) packets += budget_of(scenario, job, true);
  return packets;
}

double SampleBudget::allowance(const Regime& regime) const {
  return budget_of(scenario_, scenario_.jobs[regime.job], regime.exposure != Exposure::clear) -
         spent_[regime.job];
}

bool SampleBudget::sample_one(std::span<const MaxMin::Id> ids, const std::deque<Moving>& all,
                              const MaxMin& solver, Time now, Corrections& corrections) {
  const double set_up = kPacketsPerLink * static_cast<double>(scenario_.graph.links().size());
  std::optional<MaxMin::Id> chosen;
  double most = kTellingShare;
  std::map<JobId, double> allowances;
  for (const MaxMin::Id id : ids) {
    if (all[id].regime == nullptr) continue;
    const auto& [regime, correction] = *all[id].regime;
    const bool would_add_little = allowance(regime) <= correction.weight / 3;
    if (would_add_little || correction.time_in_use(now) < correction.next_sample) continue;
    allowances[regime.job] = std::max(allowances[regime.job], allowance(regime));
    const double share =
        (correction.time_in_use(now) + all[id].remaining(now)) / lengths_[regime.job];
    if (share <= most || scenario_.jobs[regime.job].background) continue;
    most = share;
    chosen = id;
  }
  if (!chosen) return false;
  put_off(all[*chosen], now);
  // A job of many kinds of activity keeps a part for those that come later.
  double packets = 0;
  for (auto& [job, part] : allowances) {
    packets += part *= scenario_.jobs[job].workload->volume().tasks > 1 ? 0.6 : 0.95;
  }
  if (packets < 2 * set_up) return true;
  const ScaleModel model(all, solver, *chosen, now, packets - set_up);
  if (model.empty()) return true;

  const std::vector<Corrections::Lesson> lessons = learn_from(model, scenario_, sampler_, packets);
  packets_ += std::llround(lessons[0].packets);
  for (const auto& [job, part] : allowances) {
    spent_[job] += (lessons[0].packets + set_up) * part / packets;
  }
  for (std::size_t group = 0; group < lessons.size(); ++group) {
    put_off(*model.groups()[group], now);
    corrections.learn(*model.groups()[group]->regime, lessons[group]);
  }
  return true;
}

}  // namespace weft
