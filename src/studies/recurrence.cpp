#include "studies/recurrence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/limits.hpp"
#include "report/recurrence_estimate.hpp"

namespace weft {
namespace {

using Faults = std::vector<Fault>;

bool changes_routes(const Fault& fault) {
  return (fault.down && !fault.flapping) || fault.factor != 1 || fault.maintained;
}

Faults joined(Faults first, const Faults& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Fault first_outage(Fault flap) {
  flap.until = flap.at + flap.flapping->down;
  flap.flapping.reset();
  return flap;
}

/// The time that the slowest switch, or the subnet manager, takes to route around a fault.
Time rerouting_time(const Scenario& scenario) {
  if (scenario.manager()) return scenario.manager()->reaction;
  Time longest;
  for (const auto& variant : scenario.switches.variants) {
    longest = std::max(longest, variant.config.convergence);
  }
  return longest;
}

/// The fault as it stands for jobs that begin at `settled`, long after its onset.
Fault in_force(Fault fault, Time settled) {
  fault.at = changes_routes(fault) ? Time{} : settled;
  fault.until = kNever;
  if (fault.ber) fault.ber->ramp = {};
  if (fault.flapping) {
    const double longest = fault.flapping->period.real() * limits::kFaultCycles;
    if (longest < limits::kHorizon.real()) {
      fault.until = fault.at + fault.flapping->period * limits::kFaultCycles;
    }
  }
  return fault;
}

/// Times one job under several sets of faults, each at most once.
class FaultTrials {
 public:
  /// The job does not finish under some set, although it did under the scenario's own.
  struct Unfinished {};

  FaultTrials(const Scenario& scenario, const Results& results, JobId job, Batch& batch)
      : scenario_(scenario),
        job_(job),
        batch_(batch),
        time_(results.jobs[job].time),
        end_(results.jobs[job].start + time_) {
    Faults begun;
    std::ranges::copy_if(scenario.faults, std::back_inserter(begun),
                         [this](const Fault& fault) { return fault.at < end_; });
    known_[key_of(begun, {})] = time_;
  }

  /// `faults` are as the scenario has them.
  Time time_under(const Faults& faults) { return run(faults, {}); }

  /// The same faults from the first packet to the last, with the routes already around them.
  Time settled_time_under(Faults faults) {
    const Time settled =
        std::ranges::any_of(faults, changes_routes) ? rerouting_time(scenario_) + 1_ms : Time{};
    for (Fault& fault : faults) fault = in_force(fault, settled);
    return run(faults, settled, std::ranges::any_of(faults, changes_routes));
  }

  /// The job's mean time if `faults` went on for ever. A rare flap costs one outage a period.
  double recurring_us(const Faults& faults) {
    constexpr double kMostLost = 0.99;
    const Faults steady = without_rare_flaps(faults);
    std::map<Time, Faults> outages;
    for (const Fault& fault : faults) {
      if (!is_rare_flap(fault, time_)) continue;
      outages[fault.flapping->period].push_back(first_outage(fault));
    }
    double lost = 0;
    for (const auto& [period, outage] : outages) {
      const double delay = in_us(time_under(joined(steady, outage)) - time_under(steady));
      lost += (std::max(delay, 0.0) + later_loss_us(steady, outage)) / in_us(period);
    }
    return in_us(settled_time_under(steady)) / (1 - std::min(lost, kMostLost));
  }

  /// What `ending` would go on to cost if the job were repeated until the last of them is over.
  double later_loss_us(const Faults& lasting, Faults ending) {
    constexpr std::size_t kMostStretches = 4;
    double lost = 0;
    std::erase_if(ending, [this](const Fault& fault) { return fault.until <= end_; });
    std::ranges::stable_sort(ending, {}, &Fault::until);
    const std::size_t step = (ending.size() + kMostStretches - 1) / kMostStretches;
    Time from = end_;
    for (std::size_t first = 0; first < ending.size(); first += step) {
      // Among many faults, a few that end one after another are taken to end together.
      const Time until = ending[std::min(first + step / 2, ending.size() - 1)].until;
      if (until <= from) continue;
      const Faults active(ending.begin() + static_cast<std::ptrdiff_t>(first), ending.end());
      const double pace = recurring_us(lasting) / recurring_us(joined(lasting, active));
      lost += std::max(1 - pace, 0.0) * in_us(until - from);
      from = until;
    }
    return lost;
  }

  Faults without_rare_flaps(Faults faults) const {
    std::erase_if(faults, [this](const Fault& fault) { return is_rare_flap(fault, time_); });
    return faults;
  }

  std::optional<Results> healthy;

 private:
  static std::string key_of(const Faults& faults, Time start) {
    std::string key = std::to_string(start.count());
    for (const Fault& fault : faults) {
      key += fmt::format("\n{} {} {} {}", fault.name, fault.at.count(), fault.until.count(),
                         fault.ber ? fault.ber->ramp.count() : 0);
    }
    return key;
  }

  /// Senders that choose their own paths learn of a fault in the first iteration, which does not
  /// recur. `learnt` takes that iteration to be no slower than the later ones.
  Time run(const Faults& faults, Time start, bool learnt = false) {
    const std::string key = key_of(faults, start) + (learnt ? "\nlearnt" : "");
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    Scenario scenario = scenario_;
    scenario.faults = faults;
    scenario.probes.clear();
    for (Job& job : scenario.jobs) job.start += start;
    if (scenario.until != kNever) scenario.until += start;
    const Results results = batch_.run(scenario);
    if (faults.empty()) healthy = results;
    const JobResult& result = results.jobs[job_];
    if (!result.completed) throw Unfinished();
    const std::int64_t count = std::ssize(result.iterations);
    if (!learnt || count < 2) return known_[key] = result.time;
    const Time later = (result.time - result.iterations[0]) / (count - 1);
    return known_[key] = std::min(result.time, later * count);
  }

  const Scenario& scenario_;
  JobId job_;
  Batch& batch_;
  Time time_;
  Time end_;
  std::map<std::string, Time> known_;
};

/// The policy drains a link for good, even if what it saw there has an end.
Faults drains_as_faults(const Results& results, Time before) {
  Faults faults;
  for (const DrainResult& drain : results.drains) {
    if (!drain.drained || drain.at >= before) continue;
    Fault& fault = faults.emplace_back();
    fault.name = fmt::format("drain of link {}", drain.link);
    fault.at = drain.at;
    fault.links = {drain.link};
    fault.maintained = NodeId{0};  // a host, so that only the link is drained, and no switch
  }
  return faults;
}

}  // namespace

Recurrence measure_recurrence(const Scenario& scenario, const Results& results, JobId job,
                              Batch& batch) {
  const Time time = results.jobs[job].time;
  const Time end = results.jobs[job].start + time;
  Faults lasting;
  Faults ending;
  for (const Fault& fault : scenario.faults) {
    if (fault.at < end) (fault.has_end() ? ending : lasting).push_back(fault);
  }
  const Faults for_good = joined(lasting, drains_as_faults(results, end));
  FaultTrials trials(scenario, results, job, batch);
  Recurrence parts{in_us(time)};
  try {
    const Faults& besides = ending.empty() ? lasting : for_good;
    const Time without_ending = trials.time_under(besides);
    parts = {in_us(without_ending), in_us(std::max(time - without_ending, Time{}))};
    parts.recurring_us = trials.recurring_us(for_good);
    const Time onset = trials.time_under(trials.without_rare_flaps(besides)) -
                       trials.settled_time_under(trials.without_rare_flaps(for_good));
    parts.onset_us = in_us(std::max(onset, Time{}));
    parts.once_us += trials.later_loss_us(for_good, ending);
  } catch (const FaultTrials::Unfinished&) {
    // The job could not go on under those faults, so what the run did show has to stand.
  }
  parts.healthy = std::move(trials.healthy);
  return parts;
}

std::optional<Time> settled_time(const Scenario& scenario, const Results& healthy, JobId job,
                                 const Fault& fault, Batch& batch) {
  try {
    return FaultTrials(scenario, healthy, job, batch).settled_time_under({fault});
  } catch (const FaultTrials::Unfinished&) {
    return std::nullopt;
  }
}

}  // namespace weft
