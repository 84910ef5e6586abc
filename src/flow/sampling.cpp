#include "flow/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "flow/flow_network.hpp"
#include "flow/scale_model.hpp"

namespace weft {
namespace {

using Exposure = Regime::Exposure;

double knob2(const char* name, double fallback) {
  const char* text = std::getenv(name);
  return text ? std::atof(text) : fallback;
}

/// Setting up a link, several times over, costs about as much as this many packets.
constexpr double kPacketsPerLink = 16;
/// A regime is sampled once it has lasted, or will last, for this share of its job.
constexpr double kTellingShare = 0.03;

/// Each job has an equal part. Rates alone are furthest off where single paths collide, so those
/// get the most.
double budget_of(const Scenario& scenario, const Job& job, bool meets_congestion) {
  const double packets = scenario.packets;
  double budget = std::min(packets * knob2("BS", 0.035), 3e5);
  if (meets_congestion && keeps_to_one_path(job)) {
    budget = std::min(packets * (settles_slowly(job) ? knob2("BH", 0.2) : knob2("BI", 0.1)),
                      std::min(8e5 + 0.003 * packets, 8e6));
  }
  return budget / static_cast<double>(scenario.jobs.size());
}

/// What one group of a model took, each time from the start of its last piece.
struct Times {
  Time start;
  Time as_flows = {};
  Time as_packets = {};
  Time at_full_size =
      {};  ///< what packets would take at this scale if nothing in them were transient
};

/// The factors with which flows take the times that are wanted.
std::vector<GivenFactor> fit_factors(const Sampler& sampler, std::span<const Piece> pieces,
                                     const std::vector<Times>& times,
                                     std::vector<GivenFactor> factors) {
  constexpr int kMostRounds = 4;
  constexpr double kNearEnough = 0.01;
  std::vector<Time> ends;
  for (const Times& group : times) ends.push_back(group.start + group.as_flows);
  for (int round = 1;; ++round) {
    double worst = 0;
    for (std::size_t group = 0; group < times.size(); ++group) {
      const double ratio = (ends[group] - times[group].start) / times[group].at_full_size;
      factors[group].factor = std::clamp(factors[group].factor * ratio, 1e-3, 2.0);
      worst = std::max(worst, std::abs(ratio - 1));
    }
    if (worst < kNearEnough || round == kMostRounds) return factors;
    ends = sampler.run_flows(pieces, factors);
  }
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
    if (all[id].regime == nullptr || all[id].regime->second.was_tried) continue;
    const auto& [regime, correction] = *all[id].regime;
    if (allowance(regime) <= 0) continue;
    allowances[regime.job] = std::max(allowances[regime.job], allowance(regime));
    const double share =
        (correction.time_in_use(now) + all[id].remaining(now)) / lengths_[regime.job];
    if (share <= most || scenario_.jobs[regime.job].background) continue;
    most = share;
    chosen = id;
  }
  if (!chosen) return false;
  all[*chosen].regime->second.was_tried = true;
  // A job of many kinds of activity keeps a part for those that come later.
  double packets = 0;
  for (auto& [job, part] : allowances) {
    packets += part *= scenario_.jobs[job].workload->volume().tasks > 1 ? knob2("PART", 0.6) : 0.95;
  }
  if (packets < 2 * set_up) return true;
  const ScaleModel model(all, solver, *chosen, now, packets - set_up);
  if (model.empty()) return true;

  const std::vector<Piece> pieces = model.pieces();
  std::vector<Times> times(model.groups().size());
  for (const Piece& piece : pieces) {
    if (piece.group) times[*piece.group].start = piece.start;
  }
  std::vector<GivenFactor> factors;
  for (const Moving* moving : model.groups()) {
    factors.push_back({1, moving->regime->first.exposure == Exposure::clear});
  }
  const std::vector<Time> flows = sampler_.run_flows(pieces, factors);
  const Sampler::AsPackets outcome = sampler_.run_packets(pieces, std::ranges::max(flows), packets);
  packets_ += outcome.packets;
  for (const auto& [job, part] : allowances) {
    spent_[job] += (static_cast<double>(outcome.packets) + set_up) * part / packets;
  }
  std::vector<double> excess;
  for (std::size_t group = 0; group < times.size(); ++group) {
    const Moving& moving = *model.groups()[group];
    Times& own = times[group];
    own.as_flows = std::max(flows[group] - own.start, 1_ps);
    own.as_packets = std::max(outcome.ends[group] - own.start, 1_ps);
    // Flows that chance has put on one link stay there, however long they are.
    Time lasting = own.as_flows;
    if (moving.footprint->is_by_chance) {
      lasting = std::max(lasting, std::min(outcome.busiest_link, own.as_packets));
    }
    // What a control loses while it settles counts for less in a longer run.
    const Job& job = scenario_.jobs[moving.activity->job()];
    const double fading = job.nics[0]->control_name == "none" ? knob2("FN", 0)
                          : settles_slowly(job)               ? knob2("FH", 0.15)
                                                              : knob2("FS", 0.15);
    excess.push_back((own.as_packets / lasting - 1) * std::pow(model.scale(), fading));
    own.at_full_size = std::max(lasting.scaled(1 + excess.back()), 1_ps);
  }
  factors = fit_factors(sampler_, pieces, times, factors);
  if (knob2("LOG", 0) != 0)
    fmt::print(stderr, "[k={:.3f} n={}k b={:.0f}", model.scale(), outcome.packets / 1000,
               in_us(outcome.busiest_link));
  for (std::size_t group = 0; group < times.size(); ++group) {
    const Moving& moving = *model.groups()[group];
    if (knob2("LOG", 0) != 0)
      fmt::print(stderr, " j{}e{} f={:.0f} p={:.0f} x{:.2f}", moving.activity->job(),
                 int(moving.regime->first.exposure), in_us(times[group].as_flows),
                 in_us(times[group].as_packets), factors[group].factor);
    corrections.learn(*moving.regime, {factors[group].factor, excess[group], model.scale(),
                                       moving.footprint->is_by_chance});
  }
  if (knob2("LOG", 0) != 0) fmt::print(stderr, "]");
  return true;
}

}  // namespace weft
