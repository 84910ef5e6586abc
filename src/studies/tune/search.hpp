// Searches the knobs' values within a budget of trials.
#pragma once

#include <functional>
#include <map>

#include "studies/batch.hpp"
#include "studies/tune/knobs.hpp"

namespace weft {

struct Merit {
  double time_us = 0;
  double latency_us = 0;
  double excess = 0;  ///< the share by which it passes a limit

  /// Less is better. Many settings keep the links full, and among them the shortest queues win.
  double score() const;
  /// Whatever keeps within the limits beats whatever does not.
  bool beats(const Merit& other) const;
};

struct Candidate {
  KnobValues values;
  Merit merit;
};

/// Looks for the values with the least time within the limits. Its course does not depend on the
/// number of threads.
class Search {
 public:
  /// How the job fares under some changes. Several threads call it at once.
  using Objective = std::function<Merit(const Changes&)>;

  /// The objective is called at most `trials` times.
  Search(const SearchSpace& space, Objective objective, std::size_t trials, Merit untuned);

  /// The best that it finds, without the changes that make no difference.
  Candidate run(Batch& batch);

  /// Each trial, in order.
  const std::vector<Merit>& history() const { return record_.history; }
  /// Both hold what was measured before an interruption, too.
  const Candidate& best() const { return record_.best; }

  /// Of the trials within the limits that took at most so long, the one with the least latency.
  std::optional<Candidate> most_cautious(double most_time_us) const;

 private:
  /// The trials of one line of search.
  struct Record {
    std::map<std::string, Merit> known;
    std::vector<Merit> history;
    Candidate best;
    std::vector<Candidate> within_limits = {};
  };

  Merit measure(KnobValues& values, Record& record) const;
  void descend(KnobValues start, double reach, std::size_t trials, Record& record) const;
  void descend_from_each(const std::vector<KnobValues>& starts, const std::vector<double>& reaches,
                         std::size_t trials, Batch& batch);
  /// Moves one knob at a time from the best so far, and keeps each move that gains.
  void sweep(double reach, std::size_t until_trials);
  Candidate simplified(Candidate best);
  std::size_t trials_left() const { return trials_ - record_.history.size(); }

  const SearchSpace& space_;
  Objective objective_;
  std::size_t trials_;
  Record record_;
};

}  // namespace weft
