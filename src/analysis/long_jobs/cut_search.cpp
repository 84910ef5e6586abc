#include "analysis/long_jobs/cut_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/long_jobs/disturbances.hpp"
#include "analysis/long_jobs/settling.hpp"
#include "core/limits.hpp"

namespace weft {
namespace {

/// Iterations that are simulated between a cut and what follows it, as some ranks run ahead.
constexpr std::int64_t kRunUp = 2;

/// Ranks can fall into another lasting rhythm, which differs by up to this share: by chance where
/// iterations vary, or because a disturbance after a cut meets its iteration at another point.
constexpr double kOtherRhythm = 0.02;

class CutSearch {
 public:
  CutSearch(const Scenario& full, const ScenarioLoader& load, JobId job, const RunOptions& options)
      : full_(full), load_(load), job_(job), options_(options), found_{{job}} {}

  FoundCuts run() {
    found_.reason = "it has too few iterations to gain anything";
    for (std::int64_t length = kFewestToSettle + 1; is_worth_trying(length);) {
      trial_ = run_trial(full_, load_, found_.cuts, length, options_);
      if (trial_.interrupted) {
        found_.interrupted = std::move(trial_.interrupted);
        break;
      }
      found_.in_trials += length;
      if (!trial_.jobs[job_].completed) {
        found_.reason = "it stopped unfinished before its time had settled";
        break;
      }
      account_for(length);
      disturbances_ = find_disturbances(full_, job_, trial_);
      const std::optional<std::int64_t> more = cut_or_go_on();
      if (!more) {
        found_.reason.clear();
        break;
      }
      length += std::max(*more, kFewestToSettle / 2);
    }
    return std::move(found_);
  }

 private:
  std::int64_t total() const { return full_.jobs[job_].repetition.iterations; }
  std::int64_t uncut() const { return total() - found_.cuts.iterations(); }

  /// A trial must be able to save more than it costs, and all together get half of a full run.
  bool is_worth_trying(std::int64_t length) const {
    const double cost = static_cast<double>(length) + others_;
    return cost < static_cast<double>(uncut() - length) &&
           spent_ + cost <= (static_cast<double>(total()) + others_) / 2;
  }

  void account_for(std::int64_t length) {
    const Bytes own = trial_.jobs[job_].bytes;
    found_.bytes_each = own / length;
    Bytes all;
    for (const TrialRun::JobSpan& job : trial_.jobs) all += job.bytes;
    others_ = (all - own) / std::max(found_.bytes_each, 1_B);
    spent_ += static_cast<double>(length) + others_;
  }

  /// How many iterations fill `time` at the latest pace. The median ignores a timeout among them.
  std::int64_t iterations_in(Time time) const {
    std::vector<Time> latest(trial_.iterations.end() - kFewestToSettle / 2,
                             trial_.iterations.end());
    std::ranges::sort(latest);
    const Time pace = std::max(latest[latest.size() / 2], 1_ps);
    return std::min(std::max(time, Time{}).count() / pace.count(), total()) + 1;
  }

  /// The iterations from `now` until enough have been seen after the disturbances that `first`
  /// begins, each too close to the one before for a cut between them.
  std::int64_t iterations_past(const Disturbance& first, Time now) {
    const Disturbance* last = &first;
    for (const Disturbance& next : disturbances_) {
      if (next.to > last->to && iterations_in(next.from - last->to) <= 2 * kFewestToSettle) {
        last = &next;
      }
    }
    found_.reason = last->cause;
    if (last->to == kNever) return total();
    const Time watch = needed_watch(full_, job_, trial_, last->to).length;
    return iterations_in(last->to - now) + std::max(kFewestToSettle, iterations_in(watch)) + 1;
  }

  /// The trial's last iterations, back to the latest disturbance or cut.
  std::span<const Time> undisturbed(Time since) const {
    if (!found_.cuts.stretches.empty()) {
      const Extrapolation::Stretch& cut = found_.cuts.stretches.back();
      since = std::max(since, cut.start + cut.length);
    }
    auto first = trial_.iterations.end();
    for (Time begin = trial_.now;
         first != trial_.iterations.begin() && begin - *(first - 1) >= since; --first) {
      begin -= *(first - 1);
    }
    return {first, trial_.iterations.end()};
  }

  /// Cuts at the trial's end if it can. Gives the iterations by which the next trial must be
  /// longer, or nothing if none is needed.
  std::optional<std::int64_t> cut_or_go_on() {
    Time calm_since;
    const Disturbance* next = nullptr;
    for (const Disturbance& disturbance : disturbances_) {
      if (disturbance.to >= trial_.now) {
        next = &disturbance;
        break;
      }
      calm_since = std::max(calm_since, disturbance.to);
    }
    if (next != nullptr && next->from <= trial_.now) return iterations_past(*next, trial_.now);

    const std::span<const Time> calm = undisturbed(calm_since);
    const Time watched = std::accumulate(calm.begin(), calm.end(), Time{});
    const Watch watch = needed_watch(full_, job_, trial_, trial_.now);
    std::int64_t more = kFewestToSettle - std::ssize(calm);
    if (more > 0) found_.reason = "too few of its iterations are undisturbed";
    if (watched < watch.length) {
      found_.reason = watch.cause;
      more = std::max(more, iterations_in(watch.length - watched));
    }
    if (more <= 0) {
      const bool wanders = rates_wander(full_.jobs[job_], trial_);
      if (const auto settled = settled_time(calm, total(), wanders)) return cut(*settled, next);
      found_.reason = "the times of its iterations did not settle";
      more = std::ssize(calm);
    }
    const bool calm_ends_first = next != nullptr && iterations_in(next->from - trial_.now) <= more;
    return calm_ends_first ? iterations_past(*next, trial_.now) : more;
  }

  std::optional<std::int64_t> cut(const SettledTime& settled, const Disturbance* next) {
    const Time stop = std::min(full_.until, limits::kHorizon);
    const auto fitting = [&](Time end) {
      return static_cast<std::int64_t>((end - trial_.now).real() / settled.mean_ps) - kRunUp;
    };
    const std::int64_t done = std::ssize(trial_.iterations);
    const std::int64_t left = std::min(uncut() - done - kRunUp, fitting(stop));
    // What comes within the run-up to the end is simulated anyway.
    const bool is_last = next == nullptr || fitting(next->from) >= left;
    std::int64_t count = is_last ? left : fitting(next->from);
    Time length(std::llround(settled.mean_ps * static_cast<double>(count)));
    if (full_.drain && !is_last) {
      // Whole polls, so that a later fault waits as long for its poll as in the full run. That
      // costs up to half an iteration, which only a long stretch can bear.
      constexpr std::int64_t kShortest = 200;
      length = full_.drain->poll * (length.count() / full_.drain->poll.count());
      count = std::llround(length.real() / settled.mean_ps);
      if (count < kShortest) count = 0;
    }
    Time now = trial_.now;
    if (count > 0) {
      const bool keeps_rhythm = !settled.varies && found_.cuts.stretches.empty();
      const double margin = settled.margin + (keeps_rhythm ? 0 : kOtherRhythm);
      found_.cuts.stretches.push_back(
          {done + found_.cuts.iterations(), count, now, length, settled.samples, margin});
      now += length;
    }
    if (is_last) return std::nullopt;
    return iterations_past(*next, now);
  }

  const Scenario& full_;
  const ScenarioLoader& load_;
  JobId job_;
  const RunOptions& options_;
  FoundCuts found_;
  TrialRun trial_;
  std::vector<Disturbance> disturbances_;
  // Costs, in iterations of the job that repeats.
  double others_ = 0;  // of the other jobs in the latest trial
  double spent_ = 0;
};

}  // namespace

FoundCuts find_cuts(const Scenario& full, const ScenarioLoader& load, JobId repeating,
                    const RunOptions& options) {
  return CutSearch(full, load, repeating, options).run();
}

}  // namespace weft
