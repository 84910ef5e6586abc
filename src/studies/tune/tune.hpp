// Tunes a job: measures it, searches, and confirms the winner on fresh seeds.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "studies/batch.hpp"
#include "studies/job_figures.hpp"
#include "studies/statistics.hpp"
#include "studies/tune/limits.hpp"
#include "studies/tune/search.hpp"

namespace weft {

struct TuneOptions {
  std::size_t budget = 200;               ///< runs in all, those that confirm included
  std::optional<std::size_t> seeds = {};  ///< on which the winner is confirmed
  std::string job = {};
  LimitTexts limits = {};
};

/// A smaller gain is not worth a change to a fabric.
inline constexpr double kLeastGain = 0.01;

struct Tuning {
  enum class Verdict {
    improved,
    nothing_better,
    not_confirmed,    ///< the winner of the search lost, or broke a limit, on the fresh seeds
    nothing_to_tune,  ///< the job has no congestion control, and can have none
    unfinished,       ///< the scenario does not finish as it is
    interrupted,
  };

  Verdict verdict = Verdict::nothing_better;
  std::shared_ptr<const Scenario> scenario;
  JobId job = 0;
  CostRates rates;
  SearchSpace space;
  std::size_t runs = 0;

  std::vector<std::int64_t> search_seeds;
  double untuned_us = 0;  ///< the mean over those seeds
  std::vector<Merit> trials;

  KnobValues values;                    ///< the winner's, or the best so far if it was interrupted
  std::optional<double> best_trial_us;  ///< only if it was interrupted, and they had gained
  Changes changes;                      ///< empty unless it improved
  /// On the scenario's own seed, so that `weft run` repeats them. Equal unless it improved.
  JobFigures before;
  JobFigures after;
  std::vector<JobFigures> fresh_before;
  std::vector<JobFigures> fresh_after;
  Estimate gain_us;  ///< on the fresh seeds
  /// Their figures are means over the fresh seeds if there was a winner, or else the search's.
  Limits limits;
  std::vector<std::string> notes;

  /// The untuned job's recurring slowdown against the tuned one on the fresh seeds, in dollars.
  double saving_per_day() const;
  /// How many dollars less the faults with an end, and the onset of the others, cost.
  double saving_once() const;
};

/// Refuses bad input before anything runs.
Tuning plan_tuning(const ScenarioSource& source, const TuneOptions& options);
void run_tuning(Tuning& tuning, const TuneOptions& options, Batch& batch);

}  // namespace weft
