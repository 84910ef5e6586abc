#include "studies/tune/tune.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "scenario/scenario_file.hpp"
#include "studies/compare/compare.hpp"

namespace weft {
namespace {

constexpr const char* kTunesOnPackets = "tuning needs their queues and their latency";

constexpr std::size_t kLeastSearchRuns = 10;
/// With this many runs to search with, each trial runs on two seeds, so that one seed's luck does
/// not decide.
constexpr std::size_t kBudgetForTwoSeeds = 160;
/// A trial is stopped once it has taken this many times as long as the untuned run.
constexpr std::int64_t kPatience = 2;

/// By default a tenth of the budget confirms, with two runs a seed.
std::size_t fresh_seeds(const TuneOptions& options) {
  constexpr std::size_t kLeast = 3;
  constexpr std::size_t kMost = 30;
  return options.seeds.value_or(std::clamp(options.budget / 20, kLeast, kMost));
}

class Tuner {
 public:
  Tuner(Tuning& tuning, const TuneOptions& options, Batch& batch)
      : tuning_(tuning), options_(options), batch_(batch) {}

  Tuning::Verdict run() {
    try {
      return search_and_confirm();
    } catch (const BatchInterrupted&) {
      keep_best_trial();
      return Tuning::Verdict::interrupted;
    }
  }

 private:
  struct Outcome {
    JobFigures figures;
    Readings readings;
    Time simulated;
  };
  using Outcomes = std::vector<Outcome>;

  static std::vector<JobFigures> figures_of(const Outcomes& runs) {
    std::vector<JobFigures> figures;
    figures.reserve(runs.size());
    for (const Outcome& run : runs) figures.push_back(run.figures);
    return figures;
  }

  static Readings mean_readings(const Outcomes& runs) {
    Readings means(runs[0].readings.size());
    std::vector<double> samples(runs.size());
    for (std::size_t index = 0; index < means.size(); ++index) {
      std::ranges::transform(runs, samples.begin(),
                             [index](const Outcome& run) { return run.readings[index]; });
      means[index] = mean_of(samples);
    }
    return means;
  }

  template <class Figure>
  void enter_readings(const Outcomes& runs, Figure Limit::*figure) {
    const Readings means = mean_readings(runs);
    for (std::size_t index = 0; index < means.size(); ++index) {
      tuning_.limits[index].*figure = means[index];
    }
  }

  Merit merit_of(const Outcomes& runs) const {
    const std::vector<JobFigures> figures = figures_of(runs);
    return {mean_of(times_us(figures)), mean_of(samples_of(figures, &JobFigures::p99_packet_us)),
            excess_over(tuning_.limits, mean_readings(runs))};
  }

  bool gains(const Merit& merit) const {
    return merit.excess == 0 && merit.time_us <= tuning_.untuned_us * (1 - kLeastGain);
  }

  Tuning::Verdict search_and_confirm() {
    using enum Tuning::Verdict;
    if (!measure_untuned()) return unfinished;
    if (tuning_.space.knobs.empty()) return nothing_to_tune;

    const std::size_t seeds = tuning_.search_seeds.size();
    const std::size_t fresh = fresh_seeds(options_);
    std::size_t set_aside = seeds + measure_standard() + 2 * fresh + 1;
    const bool affords_second = options_.budget - set_aside >= fresh + kLeastSearchRuns;
    if (affords_second) set_aside += fresh;
    Search& search = search_.emplace(
        tuning_.space, [this](const Changes& changes) { return trial(changes); },
        (options_.budget - set_aside) / seeds, untuned_merit_);
    const Candidate winner = search.run(batch_);
    tuning_.trials = search.history();
    if (!gains(winner.merit)) return nothing_better;
    if (confirm(winner.values)) return improved;
    if (!affords_second || std::ranges::all_of(tuning_.limits, &Limit::holds)) return not_confirmed;
    // The winner kept the limits by its seed's luck. One with half of its gain has more room.
    const auto second = search.most_cautious((tuning_.untuned_us + winner.merit.time_us) / 2);
    return second && confirm(second->values) ? improved : not_confirmed;
  }

  void keep_best_trial() {
    tuning_.fresh_before.clear();
    tuning_.fresh_after.clear();
    if (!search_) return;
    tuning_.trials = search_->history();
    if (!gains(search_->best().merit)) return;
    tuning_.values = search_->best().values;
    tuning_.best_trial_us = search_->best().merit.time_us;
  }

  Outcome run_with(const Changes& changes, std::int64_t seed, bool is_priced = false) {
    Scenario scenario = tuning_.scenario->with(changes + Changes{{"seed", seed}});
    require_packets(scenario, kTunesOnPackets);
    const Results results = batch_.run(scenario);
    Outcome outcome{job_figures(scenario, results, tuning_.job), {}, results.simulated};
    for (const Limit& limit : tuning_.limits) outcome.readings.push_back(limit.reading(results));
    if (is_priced) {
      outcome.figures.add_recurrence(
          outcome.figures.failure.empty()
              ? measure_recurrence(scenario, results, tuning_.job, batch_)
              : Recurrence{outcome.figures.time_us},
          scenario.jobs[tuning_.job]);
    }
    return outcome;
  }

  bool measure_untuned() {
    const std::size_t seeds =
        options_.budget >= kBudgetForTwoSeeds + 2 * fresh_seeds(options_) ? 2 : 1;
    for (std::size_t index = 0; index < seeds; ++index) {
      tuning_.search_seeds.push_back(later_seed(tuning_.scenario->seed, index));
    }
    untuned_.resize(seeds);
    batch_.for_each(seeds, [this](std::size_t index) {
      untuned_[index] = run_with({}, tuning_.search_seeds[index]);
    });
    tuning_.before = tuning_.after = untuned_[0].figures;
    for (const Outcome& outcome : untuned_) {
      if (!outcome.figures.failure.empty()) {
        tuning_.before = tuning_.after = outcome.figures;
        return false;
      }
      until_ = std::max(until_, outcome.simulated * kPatience);
    }
    until_ = std::min(until_, tuning_.scenario->until);
    enter_readings(untuned_, &Limit::before);
    untuned_merit_ = merit_of(untuned_);
    tuning_.untuned_us = untuned_merit_.time_us;
    return true;
  }

  /// Returns the number of runs that it took.
  std::size_t measure_standard() {
    const SearchSpace& space = tuning_.space;
    const Changes changes = space.changes_for(space.values(&Knob::standard));
    if (changes.empty() || !has_hardly_any_queue(tuning_.limits)) return 0;
    try {
      allow_standard_figures(tuning_.limits, run_with(changes, tuning_.scenario->seed).readings);
    } catch (const InputError&) {
      return 0;  // the defaults clash with a key that is not searched
    }
    untuned_merit_ = merit_of(untuned_);
    return 1;
  }

  Merit trial(Changes changes) {
    const Merit given_up{untuned_merit_.time_us * kPatience, untuned_merit_.latency_us,
                         untuned_merit_.excess};
    if (until_ <= limits::kDuration) changes.emplace_back("until", until_);
    Outcomes runs;
    for (const std::int64_t seed : tuning_.search_seeds) {
      try {
        runs.push_back(run_with(changes, seed));
      } catch (const InputError&) {
        return given_up;  // the values clash with a key that is not searched
      }
      if (!runs.back().figures.failure.empty()) {
        return given_up;
      }
    }
    return merit_of(runs);
  }

  /// True if there is such a run.
  bool note_unfinished(const std::vector<JobFigures>& runs, const char* settings) {
    const auto failed =
        std::ranges::find_if(runs, [](const JobFigures& run) { return !run.failure.empty(); });
    if (failed == runs.end()) return false;
    tuning_.notes.push_back(
        fmt::format("On seed {} the {} {}. The means count an unfinished run until it stopped.",
                    failed->seed, settings, failed->failure));
    return true;
  }

  Outcomes run_on_fresh_seeds(const Changes& changes) {
    Outcomes runs(fresh_seeds(options_));
    batch_.for_each(runs.size(), [&](std::size_t index) {
      runs[index] = run_with(changes, later_seed(tuning_.search_seeds.back(), 1 + index), true);
    });
    return runs;
  }

  bool confirm(const KnobValues& values) {
    tuning_.values = values;
    if (tuning_.fresh_before.empty()) {
      const Outcomes untuned = run_on_fresh_seeds({});
      tuning_.fresh_before = figures_of(untuned);
      enter_readings(untuned, &Limit::before);
      note_unfinished(tuning_.fresh_before, "untuned");
    }
    const Changes changes = tuning_.space.changes_for(values);
    const Outcomes tuned = run_on_fresh_seeds(changes);
    tuning_.fresh_after = figures_of(tuned);
    enter_readings(tuned, &Limit::after);
    const std::vector<double> before = times_us(tuning_.fresh_before);
    tuning_.gain_us = paired_difference(before, times_us(tuning_.fresh_after));
    if (note_unfinished(tuning_.fresh_after, "tuned") || !tuning_.gain_us.is_positive() ||
        tuning_.gain_us.mean < kLeastGain * mean_of(before) ||
        !std::ranges::all_of(tuning_.limits, &Limit::holds)) {
      return false;
    }
    tuning_.after = run_with(changes, tuning_.scenario->seed).figures;
    tuning_.changes = changes;
    note_side_effects(tuning_.before.counters, tuning_.after.counters);
    return true;
  }

  void note_side_effects(const Counters& was, const Counters& is) {
    if (is.pfc_pauses > was.pfc_pauses || is.drops > was.drops) {
      tuning_.notes.emplace_back(
          "These settings bring more pauses or drops, which can hurt traffic that the scenario "
          "leaves out.");
    }
  }

  Tuning& tuning_;
  const TuneOptions& options_;
  Batch& batch_;
  Outcomes untuned_;
  Merit untuned_merit_;
  std::optional<Search> search_;
  Time until_;
};

}  // namespace

double Tuning::saving_per_day() const {
  if (verdict != Verdict::improved) return 0;
  constexpr auto kRecurring = &JobFigures::recurring_us;
  const double ratio =
      mean_of(samples_of(fresh_before, kRecurring)) / mean_of(samples_of(fresh_after, kRecurring));
  return rates.per_day(ratio - 1);
}

double Tuning::saving_once() const {
  if (verdict != Verdict::improved) return 0;
  const auto lost_us = [](const std::vector<JobFigures>& seeds) {
    return mean_of(samples_of(seeds, &JobFigures::once_us)) +
           mean_of(samples_of(seeds, &JobFigures::onset_us));
  };
  return rates.for_delay(lost_us(fresh_before) - lost_us(fresh_after));
}

Tuning plan_tuning(const ScenarioSource& source, const TuneOptions& options) {
  const std::size_t seeds = fresh_seeds(options);
  if (seeds < 2 || seeds > kMostSeeds) {
    refuse(Where(fmt::format("--seeds {}", seeds)),
           "it must be 2 to {}, as one seed cannot confirm a gain", with_commas(kMostSeeds));
  }
  const std::size_t least = 2 * seeds + kLeastSearchRuns;
  if (options.budget < least || options.budget > kMostComparedRuns) {
    refuse(Where(fmt::format("--budget {}", options.budget)),
           "it must be {} to {}, as confirming on {} seeds takes {} runs", least,
           with_commas(kMostComparedRuns), seeds, 2 * seeds);
  }
  Tuning tuning;
  Scenario scenario = source.load();
  require_packets(scenario, kTunesOnPackets);
  tuning.scenario = std::make_shared<Scenario>(std::move(scenario));
  tuning.job = choose_job(*tuning.scenario, options.job);
  tuning.rates = cost_rates(*tuning.scenario, tuning.job);
  tuning.space = search_space(*tuning.scenario, tuning.job);
  tuning.limits = make_limits(*tuning.scenario, tuning.job, options.limits);
  tuning.notes = tuning.space.notes;
  return tuning;
}

void run_tuning(Tuning& tuning, const TuneOptions& options, Batch& batch) {
  const std::size_t earlier = batch.runs();
  tuning.verdict = Tuner(tuning, options, batch).run();
  tuning.runs = batch.runs() - earlier;
}

}  // namespace weft
