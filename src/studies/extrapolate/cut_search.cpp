// Steps a run, and cuts iterations out of its future wherever their time has settled.
#include "studies/extrapolate/extrapolate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/limits.hpp"
#include "studies/extrapolate/disturbances.hpp"
#include "studies/extrapolate/settling.hpp"

namespace weft {
namespace {

/// Iterations that are simulated between a cut and what follows it, as some ranks run ahead.
constexpr std::int64_t kRunUp = 2;
/// A shorter stretch is not worth making the result an estimate.
constexpr std::int64_t kShortestStretch = 16;

/// Ranks can fall into another lasting rhythm, which differs by up to this share: by chance where
/// iterations vary, or because a disturbance after a cut meets its iteration at another point.
constexpr double kOtherRhythm = 0.02;

/// Its times are on the full run's clock.
class CutSearch {
 public:
  CutSearch(const Scenario& full, Scenario& running, Simulation& simulation, Cuts& cuts)
      : full_(full), running_(running), simulation_(simulation), cuts_(cuts) {}

  std::string run() {
    if (cuttable() < kFewestToSettle + kShortestStretch) {
      return "it has too few iterations to gain anything";
    }
    while (cuttable() >= kShortestStretch) {
      const std::optional<Wait> wait = cut_or_wait();
      if (!wait) return "";
      if (sit_out(*wait)) continue;
      return progress_.completed() ? reason_ : "it stopped unfinished before its time had settled";
    }
    return reason_;
  }

 private:
  /// It ends at that time, or after so many more iterations.
  struct Wait {
    Time until = kNever;
    std::optional<std::int64_t> iterations = {};
  };

  std::int64_t total() const { return full_.jobs[cuts_.job].repetition.iterations; }
  std::int64_t done() const { return std::ssize(progress_.iteration_ends); }
  /// The most that a cut could leave out now.
  std::int64_t cuttable() const {
    return total() - cuts_.iterations() - std::max(done() + kRunUp, progress_.furthest + 1);
  }
  Time now() const { return cuts_.expanded(simulation_.now()); }

  /// False if the job or the run is over.
  bool sit_out(const Wait& wait) {
    const std::int64_t goal = done() + wait.iterations.value_or(total());
    const auto has_settled = [this] { return progress_.settled != kNever; };
    const Time until = wait.until == kNever ? kNever : cuts_.compressed(wait.until) + 1_ps;
    const bool goes_on =
        simulation_.run_until(until, [&] { return done() >= goal || has_settled(); });
    if (!goes_on || has_settled()) return false;
    if (done() < goal) return true;
    // Where a step ends depends on how the run is made, but no step is longer than the barrier.
    const Time reached = progress_.iteration_ends[static_cast<std::size_t>(goal - 1)];
    return simulation_.run_until(std::min(until, reached + full_.barrier)) && !has_settled();
  }

  /// The times of the iterations that began at `since` or later.
  std::vector<Time> iterations_since(Time since) const {
    std::vector<Time> times;
    const std::vector<Time>& ends = progress_.iteration_ends;
    for (std::size_t index = ends.size(); index-- > 0;) {
      const Time begin = index == 0 ? progress_.start : ends[index - 1];
      if (begin < cuts_.compressed(since)) break;
      times.push_back(ends[index] - begin);
    }
    std::ranges::reverse(times);
    return times;
  }

  /// Nothing once the job's last stretch is cut.
  std::optional<Wait> cut_or_wait() {
    const RunSoFar so_far{full_, cuts_, simulation_, now(), simulation_.has_met_congestion()};
    const std::vector<Disturbance> disturbances = find_disturbances(so_far);
    Time calm_since;
    const Disturbance* next = nullptr;
    for (const Disturbance& disturbance : disturbances) {
      if (disturbance.to >= now()) {
        next = &disturbance;
        break;
      }
      calm_since = std::max(calm_since, disturbance.to);
    }
    if (next != nullptr && next->from <= now()) return wait_past(*next);

    const std::vector<Time> calm = iterations_since(calm_since);
    const std::int64_t seen = std::ssize(calm);
    const Time watched = std::max(std::accumulate(calm.begin(), calm.end(), Time{}), 1_ps);
    const Watch watch = needed_watch(so_far);
    Wait wait{next == nullptr ? kNever : next->to, seen};
    if (seen < kFewestToSettle) {
      reason_ = "too few of its iterations are undisturbed";
      wait.iterations = kFewestToSettle - seen;
    } else if (watched < watch.length) {
      reason_ = watch.cause;
      // At their pace so far, but not far ahead, as that may change.
      const double more = std::min((watch.length - watched) / watched, 1.0);
      wait.iterations = std::llround(more * static_cast<double>(seen)) + 1;
    } else if (const auto settled = settled_time(calm, total(), rates_wander(so_far))) {
      return cut(*settled, next);
    } else {
      reason_ = "the times of its iterations did not settle";
    }
    return wait;
  }

  Wait wait_past(const Disturbance& disturbance) {
    reason_ = disturbance.cause;
    return {disturbance.to};
  }

  std::optional<Wait> cut(const SettledTime& settled, const Disturbance* next) {
    const auto fitting = [&](Time end) {
      return static_cast<std::int64_t>((end - now()).real() / settled.mean_ps) - kRunUp;
    };
    const std::int64_t left = std::min(cuttable(), fitting(stop()));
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
    if (count >= kShortestStretch) {
      const bool keeps_rhythm = !settled.varies && cuts_.stretches.empty();
      const double margin = settled.margin + (keeps_rhythm ? 0 : kOtherRhythm);
      cuts_.stretches.push_back({done() + cuts_.iterations(), count,
                                 cuts_.expanded(progress_.iteration_ends.back()), length,
                                 settled.samples, margin});
      bring_future_forward();
    }
    return is_last ? std::nullopt : std::optional(wait_past(*next));
  }

  Time stop() const { return std::min(full_.until, limits::kHorizon); }

  void bring_future_forward() {
    running_.jobs[cuts_.job].repetition.iterations = total() - cuts_.iterations();
    running_.until = cuts_.compressed(stop());
    for (std::size_t id = 0; id < full_.jobs.size(); ++id) {
      running_.jobs[id].start = cuts_.compressed(full_.jobs[id].start);
    }
    for (std::size_t index = 0; index < full_.faults.size(); ++index) {
      const Fault& fault = full_.faults[index];
      running_.faults[index].at = cuts_.compressed(fault.at);
      if (fault.until != kNever) running_.faults[index].until = cuts_.compressed(fault.until);
    }
    simulation_.replan();
  }

  const Scenario& full_;
  Scenario& running_;
  Simulation& simulation_;
  Cuts& cuts_;
  const JobProgress& progress_ = simulation_.progress(cuts_.job);
  std::string reason_;  // for the latest wait
};

}  // namespace

std::string make_cuts(const Scenario& full, Scenario& running, Simulation& simulation, Cuts& cuts) {
  return CutSearch(full, running, simulation, cuts).run();
}

}  // namespace weft
