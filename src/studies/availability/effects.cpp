#include "studies/availability/effects.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "core/limits.hpp"
#include "studies/recurrence.hpp"
#include "studies/statistics.hpp"

namespace weft {
namespace {

struct FailureSite {
  NodeId node = 0;  ///< unless it is a link
  std::vector<LinkId> links;
  Bytes carried = {};
  bool is_in_use = false;
};

/// All the places where one kind of failure can strike, by their tier.
std::map<std::size_t, std::vector<FailureSite>> sites_by_tier(const Scenario& scenario,
                                                              const Results& healthy,
                                                              const std::string& kind) {
  const Graph& graph = scenario.graph;
  const std::vector<int> heights = graph.heights();
  const std::vector<HostId>& hosts = scenario.jobs[0].workload->hosts();
  const std::set<NodeId> ranks(hosts.begin(), hosts.end());
  std::vector<Bytes> carried(graph.links().size());
  for (const PortResult& port : healthy.ports) {
    carried[graph.ports(port.node)[port.port].link] += port.counters.tx_bytes;
  }
  std::map<std::size_t, std::vector<FailureSite>> tiers;
  const auto add = [&](int tier, FailureSite site) {
    for (const LinkId link : site.links) site.carried += carried[link];
    site.is_in_use = kind == "host-slow" ? ranks.contains(site.node) : site.carried > 0_B;
    tiers[static_cast<std::size_t>(std::clamp(tier, 0, 2))].push_back(std::move(site));
  };
  if (kind.starts_with("link-")) {
    for (LinkId id = 0; id < graph.links().size(); ++id) {
      add(std::min(heights[graph.links()[id].a], heights[graph.links()[id].b]), {0, {id}});
    }
    return tiers;
  }
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    if (graph.is_host(node) == (kind == "switch-down")) continue;
    FailureSite site{node, {}};
    for (const Graph::End& end : graph.ports(node)) site.links.push_back(end.link);
    if (!site.links.empty() || kind == "host-slow") add(heights[node] - 1, std::move(site));
  }
  return tiers;
}

std::string tier_name(const Failure& failure, std::size_t tier) {
  if (failure.tier.empty()) return "";
  return std::array{failure.kind == "switch-down" ? "leaf" : "host", "spine", "core"}.at(tier);
}

FailureTrial trial_at(const Graph& graph, const Failure& failure, const FailureSite& site,
                      Time at) {
  FailureTrial trial{graph.name(site.node), {}};
  if (failure.kind.starts_with("link-")) {
    const Link& link = graph.links()[site.links[0]];
    trial.place = fmt::format("link [{}, {}]", graph.name(link.a), graph.name(link.b));
  }
  Fault& fault = trial.fault;
  fault.name = fault.kind = failure.kind;
  fault.description = trial.place + " has failed";
  fault.at = at;
  fault.until = at + std::min(failure.length, limits::kDuration);
  fault.links = site.links;
  fault.down = failure.kind.ends_with("-down");
  if (failure.kind == "link-slow") fault.factor = failure.factor;
  if (failure.kind == "host-slow") {
    fault.host = site.node;
    fault.feed = failure.factor;
  }
  return trial;
}

/// The trials spread evenly over the places by their load, and over the first iteration.
FailureEffect plan_effect(const Graph& graph, const Failure& failure,
                          std::vector<FailureSite> sites, Time iteration, std::size_t samples) {
  FailureEffect effect{failure, std::ssize(sites)};
  std::erase_if(sites, [](const FailureSite& site) { return !site.is_in_use; });
  std::ranges::stable_sort(sites, {}, &FailureSite::carried);
  effect.places_in_use = std::ssize(sites);
  for (std::size_t i = 0; i < samples && !sites.empty() && failure.per_year > 0; ++i) {
    const double share = (static_cast<double>(i) + 0.5) / static_cast<double>(samples);
    effect.trials.push_back(trial_at(graph, failure,
                                     sites[(2 * i + 1) * sites.size() / (2 * samples)],
                                     iteration.scaled(share)));
  }
  return effect;
}

class TrialRunner {
 public:
  TrialRunner(const Scenario& scenario, const Results& healthy, Time watchdog, Batch& batch)
      : scenario_(scenario),
        healthy_(healthy),
        usual_(healthy.jobs[0]),
        watchdog_(watchdog),
        batch_(batch) {}

  void run(FailureTrial& trial) const {
    constexpr double kMostSlowdown = 100;
    const Fault& fault = trial.fault;
    Scenario scenario = scenario_;
    const double longest = usual_.time.real() * kMostSlowdown / (fault.factor * fault.feed);
    scenario.until = watchdog_ + Time(std::llround(std::min(longest, limits::kHorizon.real() / 2)));
    Scenario struck = scenario;
    struck.faults = {fault};
    const JobResult job = std::move(batch_.run(struck).jobs[0]);
    const Time end = job.start + job.time;
    if (!job.completed) return die(trial, end - fault.at);
    if (end < fault.until || !fault.down) {
      const std::optional<Time> settled = settled_time(scenario, healthy_, 0, fault, batch_);
      if (!settled) return die(trial, end - fault.at);
      trial.loss = 1 - steady_time(fault) / *settled;
    }
    // Of what the run lost, a part is its lower pace, and the rest was a stall.
    const double loss = std::max(trial.loss, 0.0);
    const Time under_fault = std::max(std::min(end, fault.until) - fault.at, Time{});
    trial.stall_s = ((job.time - usual_.time) / 1_s - loss * (under_fault / 1_s)) / (1 - loss);
    if (trial.stall_s > watchdog_ / 1_s) die(trial, watchdog_);
  }

 private:
  /// The healthy time, counted as `settled_time` counts it.
  Time steady_time(const Fault& fault) const {
    if (fault.host) return usual_.time;
    return std::min(usual_.time, (usual_.time - usual_.iterations[0]) * kTrialIterations);
  }

  void die(FailureTrial& trial, Time after) const {
    trial.is_fatal = true;
    trial.stall_s = std::clamp(after, Time{}, watchdog_) / 1_s;
    trial.loss = 0;
  }

  const Scenario& scenario_;
  const Results& healthy_;
  const JobResult& usual_;
  Time watchdog_;
  Batch& batch_;
};

/// A failure that happens to speed the job up, by moving its flows, offsets one that slows it.
double mean_over(const std::vector<FailureTrial>& trials, bool fatal,
                 double FailureTrial::*figure) {
  std::vector<double> values;
  for (const FailureTrial& trial : trials) {
    if (trial.is_fatal == fatal) values.push_back(trial.*figure);
  }
  return std::max(mean_of(values), 0.0);
}

}  // namespace

double FailureEffect::per_second() const {
  constexpr double kSecondsInYear = 365 * 86'400;
  return failure.per_year * static_cast<double>(places_in_use) / kSecondsInYear;
}

double FailureEffect::fatal_share() const {
  if (trials.empty()) return 0;
  return static_cast<double>(std::ranges::count(trials, true, &FailureTrial::is_fatal)) /
         static_cast<double>(trials.size());
}

double FailureEffect::time_to_die_s() const {
  return mean_over(trials, true, &FailureTrial::stall_s);
}
double FailureEffect::stall_s() const { return mean_over(trials, false, &FailureTrial::stall_s); }
double FailureEffect::loss() const { return mean_over(trials, false, &FailureTrial::loss); }

std::vector<FailureEffect> measure_effects(const Scenario& scenario, const Results& healthy,
                                           const Reliability& reliability, std::size_t samples,
                                           Batch& batch) {
  std::vector<FailureEffect> effects;
  for (const Failure& failure : reliability.failures) {
    for (auto& [tier, sites] : sites_by_tier(scenario, healthy, failure.kind)) {
      Failure in_tier = failure;
      in_tier.tier = tier_name(failure, tier);
      const bool is_meant = failure.tier == in_tier.tier || failure.tier == "all" ||
                            (failure.tier == "fabric" && tier > 0);
      if (!is_meant) continue;
      effects.push_back(plan_effect(scenario.graph, in_tier, std::move(sites),
                                    healthy.jobs[0].iterations[0], samples));
    }
  }
  std::vector<FailureTrial*> trials;
  for (FailureEffect& effect : effects) {
    for (FailureTrial& trial : effect.trials) trials.push_back(&trial);
  }
  const TrialRunner runner(scenario, healthy, reliability.watchdog, batch);
  batch.for_each(trials.size(), [&](std::size_t index) { runner.run(*trials[index]); });
  return effects;
}

}  // namespace weft
