#include "studies/extrapolate/disturbances.hpp"

#include <algorithm>

#include "control/fec.hpp"
#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"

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

/// Null if the drain policy has not decided on the link.
const DrainResult* decision_on(LinkId link, const RunSoFar& run) {
  const std::vector<DrainResult>& drains = run.simulation.drains();
  const auto found = std::ranges::find(drains, link, &DrainResult::link);
  return found == drains.end() ? nullptr : &*found;
}

/// For something that began at `from` and whose end is not known. The looks grow ever rarer.
Time next_look(Time from, Time now) { return std::max(from, now + (now - from) / 4); }

/// When the drain policy had decided on the last of a fault's links.
Time decided_at(const Fault& fault, const RunSoFar& run) {
  Time last = fault.at;
  for (const LinkId link : fault.links) {
    const DrainResult* drain = decision_on(link, run);
    if (drain == nullptr) return next_look(fault.at, run.now);
    last = std::max(last, run.cuts.expanded(drain->at));
  }
  return last;
}

void add_fault(std::vector<Disturbance>& list, const Fault& fault, const RunSoFar& run) {
  const Scenario& scenario = run.full;
  const Time reaction = reaction_to(fault, scenario, run.cuts.job);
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
    add(fault.at, decided_at(fault, run), "may yet have its link drained");
  }
}

/// Whether the fault loses packets by chance, often enough for the job ever to see it.
bool loses_by_chance(const Fault& fault, const RunSoFar& run) {
  const Scenario& scenario = run.full;
  const auto is_drained = [&run](LinkId link) {
    const DrainResult* drain = decision_on(link, run);
    return drain != nullptr && drain->drained;
  };
  if (std::ranges::all_of(fault.links, is_drained)) return false;
  double chance = fault.loss;
  if (fault.ber) {
    const Rate rate = scenario.graph.links()[fault.links[0]].cable.rate;
    chance = codeword_odds(fault.ber->to, fault.ber->burst).uncorrectable *
             codewords_under(scenario.largest_frame, rate);
  }
  constexpr double kNegligibleLosses = 1e-3;
  return chance * expected_packets(scenario, scenario.jobs[run.cuts.job]) > kNegligibleLosses;
}

Time longest_timeout(const Job& job) {
  Time longest;
  for (const auto& nic : job.nics) {
    longest = std::max(longest, nic->timeout.value_or(nic->transport.default_timeout));
  }
  return job.datagrams ? Time{} : longest;
}

}  // namespace

std::vector<Disturbance> find_disturbances(const RunSoFar& run) {
  std::vector<Disturbance> list;
  for (const Fault& fault : run.full.faults) add_fault(list, fault, run);
  for (std::size_t id = 0; id < run.full.jobs.size(); ++id) {
    const Job& job = run.full.jobs[id];
    // One that still waits is covered by the job that it waits for.
    const bool waits = job.after && !run.simulation.progress(*job.after).completed();
    if (id == run.cuts.job || waits) continue;
    const JobProgress& progress = run.simulation.progress(static_cast<JobId>(id));
    const Time start = progress.start == kNever ? job.start : run.cuts.expanded(progress.start);
    const Time end =
        progress.completed() ? run.cuts.expanded(progress.settled) : next_look(start, run.now);
    list.push_back({start, end, fmt::format("job {} runs beside it", in_quotes(job.name))});
  }
  std::ranges::stable_sort(list, {}, &Disturbance::from);
  return list;
}

bool rates_wander(const RunSoFar& run) {
  return std::ranges::any_of(run.full.jobs[run.cuts.job].nics, [&run](const auto& nic) {
    const std::string& name = nic->control_name;
    // Spectrum-X's forgets within a few round trips. TIMELY acts on delay, which no counter shows.
    if (name == "none" || name == "spectrum-x") return false;
    return run.has_met_congestion || name == "timely";
  });
}

Watch needed_watch(const RunSoFar& run) {
  const Scenario& full = run.full;
  // The later half is what counts, and it must outlast the timers of congestion control.
  Watch watch{2_ms, "its iterations are too short for the fabric's timers to have shown"};
  if (rates_wander(run)) {
    watch = {50_ms, "its congestion control changes rates over tens of milliseconds"};
  }
  if (full.manager() && full.manager()->rebalance != kNever) {
    const Time cycle = full.manager()->rebalance + full.manager()->reaction;
    watch = {std::max(watch.length, cycle * 2), "the subnet manager may yet rebalance its routes"};
  }
  // A timeout too rare to show in 100 times its own length adds under about 1% to the mean.
  const Time for_timeouts = longest_timeout(full.jobs[run.cuts.job]) * 200;
  for (const Fault& fault : full.faults) {
    if (for_timeouts > watch.length && fault.is_active(run.now) && loses_by_chance(fault, run)) {
      watch = {for_timeouts, fmt::format("fault {} loses packets, and rare timeouts would take {} "
                                         "to sample",
                                         in_quotes(fault.name), rounded(for_timeouts))};
    }
  }
  return watch;
}

}  // namespace weft
