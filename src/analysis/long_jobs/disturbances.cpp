#include "analysis/long_jobs/disturbances.hpp"

#include <algorithm>

#include "core/quantity_text.hpp"
#include "core/spelling.hpp"
#include "link/fec.hpp"

namespace weft {
namespace {

/// Until switches and the subnet manager have followed a change in a link.
Time routing_reaction(const Scenario& scenario) {
  if (scenario.manager()) return scenario.manager()->reaction;
  Time longest;
  for (const auto& variant : scenario.switches.variants) {
    if (!variant.config.routing.is_static) longest = std::max(longest, variant.config.convergence);
  }
  return longest;
}

/// Until probes have made the NICs leave a path that loses packets, or take it back.
Time probing_reaction(const Scenario& scenario, JobId job) {
  const Value& patch = scenario.settings["jobs"].items()[job]["transport"];
  Time longest;
  for (const auto& variant : scenario.nics.variants) {
    const PlanePolicy& planes = variant.config.planes;
    longest = std::max(longest, planes.probe_timeout * (planes.probes_to_fail + 1));
    const auto setting = [&](const char* key, const std::string& fallback) {
      const Value& value = patch[key].given() ? patch[key] : variant.keys["transport"][key];
      return value.given() ? value.text() : fallback;
    };
    longest = std::max(longest, parse_time(setting("probe_period", "1ms")) *
                                    (parse_integer(setting("probes_to_restore", "3")) + 1));
  }
  return longest;
}

Time watchdog_reaction(const Scenario& scenario) {
  Time longest;
  for (const auto& variant : scenario.switches.variants) {
    if (const auto& watchdog = variant.config.watchdog) {
      longest = std::max(longest, watchdog->detection + watchdog->restoration);
    }
  }
  return longest;
}

/// For how long after each of a fault's changes the fabric may still act on it.
Time reaction_to(const Fault& fault, const Scenario& scenario, JobId job) {
  const bool reroutes = fault.down || fault.maintained || fault.factor != 1;
  Time reaction = reroutes ? routing_reaction(scenario) : Time{};
  if (scenario.drain) {
    reaction = scenario.drain->poll + scenario.drain->delay + routing_reaction(scenario);
  }
  if (fault.intake < 1) reaction += watchdog_reaction(scenario);
  return reaction + (fault.loses_packets() ? probing_reaction(scenario, job) : Time{});
}

/// When the drain policy had decided on the last of a fault's links; kNever if it has not.
Time decided_at(const Fault& fault, const TrialRun& trial) {
  Time last = fault.at;
  for (const LinkId link : fault.links) {
    const auto drain = std::ranges::find(trial.drains, link, &DrainResult::link);
    last = std::max(last, drain == trial.drains.end() ? kNever : drain->at);
  }
  return last;
}

/// The end of something that is still going on: it is taken to be half over.
Time guessed_end(Time from, Time now) { return std::max(from, now + (now - from)); }

void add_fault(std::vector<Disturbance>& list, const Fault& fault, const Scenario& scenario,
               JobId job, const TrialRun& trial) {
  const Time reaction = reaction_to(fault, scenario, job);
  const auto add = [&](Time from, Time to, const char* what) {
    to = std::min(to, fault.until);
    list.push_back({from, to == kNever ? kNever : to + reaction,
                    fmt::format("fault {} {}", in_quotes(fault.name), what)});
  };
  add(fault.at, fault.at, "begins, and the fabric reacts");
  if (fault.until != kNever) add(fault.until, fault.until, "ends, and the fabric reacts");
  if (fault.flapping || (fault.ber && fault.ber->spell > Time{})) {
    add(fault.at, fault.until, "comes and goes");
  }
  if (!fault.ber) return;
  add(fault.at, fault.at + fault.ber->ramp, "ramps up");
  if (scenario.drain && scenario.drain->uncorrectable) {
    const Time decided = decided_at(fault, trial);
    add(fault.at, decided == kNever ? guessed_end(fault.at, trial.now) : decided,
        "may yet have its link drained");
  }
}

/// Whether the fault loses packets by chance, often enough for the job ever to see it.
bool loses_by_chance(const Fault& fault, const Scenario& scenario, JobId job,
                     const TrialRun& trial) {
  const auto is_drained = [&trial](LinkId link) {
    const auto drain = std::ranges::find(trial.drains, link, &DrainResult::link);
    return drain != trial.drains.end() && drain->drained;
  };
  if (std::ranges::all_of(fault.links, is_drained)) return false;
  double chance = fault.loss;
  if (fault.ber) {
    const Rate rate = scenario.graph.links()[fault.links[0]].cable.rate;
    chance = codeword_odds(fault.ber->to, fault.ber->burst).uncorrectable *
             codewords_under(scenario.largest_frame, rate);
  }
  constexpr double kNegligibleLosses = 1e-3;
  return chance * expected_packets(scenario, scenario.jobs[job]) > kNegligibleLosses;
}

Time longest_timeout(const Job& job) {
  Time longest;
  for (const auto& nic : job.nics) {
    longest = std::max(longest, nic->timeout.value_or(nic->transport.default_timeout));
  }
  return job.datagrams ? Time{} : longest;
}

}  // namespace

std::vector<Disturbance> find_disturbances(const Scenario& full, JobId repeating,
                                           const TrialRun& trial) {
  std::vector<Disturbance> list;
  for (const Fault& fault : full.faults) add_fault(list, fault, full, repeating, trial);
  for (std::size_t id = 0; id < full.jobs.size(); ++id) {
    const Job& job = full.jobs[id];
    // One that still waits is covered by the job that it waits for.
    const bool waits = job.after && (*job.after == repeating || !trial.jobs[*job.after].completed);
    if (id == repeating || waits) continue;
    const TrialRun::JobSpan& span = trial.jobs[id];
    const Time start = span.started ? span.start : std::max(job.start, trial.now);
    const Time end =
        span.completed ? span.end : std::max(start + span.ideal, guessed_end(start, trial.now));
    list.push_back({start, end, fmt::format("job {} runs beside it", in_quotes(job.name))});
  }
  std::ranges::stable_sort(list, {}, &Disturbance::from);
  return list;
}

bool rates_wander(const Job& job, const TrialRun& trial) {
  return std::ranges::any_of(job.nics, [&trial](const auto& nic) {
    const std::string& name = nic->control_name;
    // Spectrum-X's forgets within a few round trips. TIMELY acts on delay, which no counter shows.
    if (name == "none" || name == "spectrum-x") return false;
    return trial.was_congested || name == "timely";
  });
}

Watch needed_watch(const Scenario& full, JobId repeating, const TrialRun& trial, Time from) {
  // The later half is what counts, and it must outlast the timers of congestion control.
  Watch watch{2_ms, "its iterations are too short for the fabric's timers to have shown"};
  if (rates_wander(full.jobs[repeating], trial)) {
    watch = {50_ms, "its congestion control changes rates over tens of milliseconds"};
  }
  if (full.manager() && full.manager()->rebalance != kNever) {
    const Time cycle = full.manager()->rebalance + full.manager()->reaction;
    watch = {std::max(watch.length, cycle * 2), "the subnet manager may yet rebalance its routes"};
  }
  // A timeout too rare to show in 100 times its own length adds under about 1% to the mean.
  const Time for_timeouts = longest_timeout(full.jobs[repeating]) * 200;
  for (const Fault& fault : full.faults) {
    if (for_timeouts > watch.length && fault.is_active(from) &&
        loses_by_chance(fault, full, repeating, trial)) {
      watch = {for_timeouts, fmt::format("fault {} loses packets, and rare timeouts would take {} "
                                         "to sample",
                                         in_quotes(fault.name), rounded(for_timeouts))};
    }
  }
  return watch;
}

}  // namespace weft
