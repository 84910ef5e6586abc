// Spends a budget of packets on the regimes that decide the jobs' times.
#pragma once

#include <vector>

#include "flow/activities.hpp"
#include "flow/sampler.hpp"

namespace weft {

/// The budget is in packets and not in time, so that results repeat.
class SampleBudget {
 public:
  /// `lengths` has about how long each job takes.
  SampleBudget(const Scenario& scenario, const Sampler& sampler, std::vector<Time> lengths)
      : scenario_(scenario),
        sampler_(sampler),
        lengths_(std::move(lengths)),
        spent_(lengths_.size()) {}

  /// Samples the regime that matters most among these activities, with what moves around it. False
  /// if none is worth it.
  bool sample_one(std::span<const MaxMin::Id> ids, const std::deque<Moving>& all,
                  const MaxMin& solver, Time now, Corrections& corrections);
  std::int64_t packets() const { return packets_; }

 private:
  /// What is left of its job's part of the budget.
  double allowance(const Regime& regime) const;

  const Scenario& scenario_;
  const Sampler& sampler_;
  std::vector<Time> lengths_;
  std::vector<double> spent_;  // by job
  std::int64_t packets_ = 0;
};

}  // namespace weft
