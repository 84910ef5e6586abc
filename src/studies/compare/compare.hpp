// Runs a scenario under several settings and seeds, and ranks the rows.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "diagnosis/diagnosis.hpp"
#include "scenario/parts.hpp"
#include "studies/batch.hpp"
#include "studies/compare/grid.hpp"
#include "studies/job_figures.hpp"

namespace weft {

inline constexpr std::size_t kMostSeeds = 1'000;
inline constexpr std::size_t kMostComparedRuns = 10'000;
/// A few seeds prove hardly any slowdown, which does not make a large one a tie.
inline constexpr double kLargestTie = 0.05;

struct CompareOptions {
  std::vector<std::string> varied = {};  ///< each `KEY=A,B`. Without any, the scenario's variants
  std::size_t seeds = 1;                 ///< the scenario's own, and those that follow it
  std::string job = {};
};

/// A row's mean time over the least of any row, less 1.
struct Slowdown {
  double share = 0;
  /// One that the seeds cannot tell from chance is one of these, by its size. One within the flow
  /// engine's margins is a tie.
  bool tied = false;
  bool uncertain = false;
};

struct ComparedRow : Alternative {
  /// Under the first seed. There is no scenario for a combination that is refused, and there are
  /// no results for a run that broke off.
  std::shared_ptr<const Scenario> scenario = {};
  std::optional<InputError> refusal = {};
  std::optional<Results> results = {};
  JobId job = 0;
  CostRates rates = {};
  Rate nic_rate = {};  ///< all links of one of the job's hosts together, as their mean
  Parts parts = {};
  std::vector<JobFigures> seeds = {};
  std::vector<Finding> findings = {};  ///< in the first seed's telemetry

  /// If there is one, the figures below mean nothing.
  std::string failure = {};
  Slowdown slowdown = {};   ///< of the run as it went
  Slowdown recurring = {};  ///< of an iteration, without what happens only once

  bool completed() const { return failure.empty(); }
  std::vector<double> samples(double JobFigures::*figure) const {
    return samples_of(seeds, figure);
  }
  double mean(double JobFigures::*figure) const;
  /// The mean, if every seed has one.
  std::optional<double> recovery_us() const;
  double cost_per_day() const { return rates.per_day(recurring.share); }
  double fabric_per_day() const {
    return parts.dollars_per_day() * fabric_scale(rates, scenario->graph.hosts());
  }
  double total_per_day() const { return fabric_per_day() + cost_per_day(); }
  double cost_once() const { return rates.for_delay(mean(&JobFigures::once_us)); }
  double cost_at_onset() const { return rates.for_delay(mean(&JobFigures::onset_us)); }
};

struct Comparison {
  std::string name;
  std::vector<std::string> keys;  ///< those that were varied; none for variants
  std::size_t seeds = 1;
  std::vector<ComparedRow> rows;
  std::optional<std::size_t> fastest;
  bool has_internal_error = false;  ///< a failed audit, or corrupt bytes

  bool completed() const;
  std::vector<const ComparedRow*> completed_rows() const;
  bool nic_rates_differ() const;
  bool fabric_costs_differ() const;
  bool has_flows() const;
  /// Those of all rows, once each.
  std::vector<std::string> warnings() const;
};

/// Loads and checks every row, so that bad input is refused before anything runs.
Comparison plan_comparison(const ScenarioSource& source, const CompareOptions& options,
                           Batch& batch);
void run_comparison(Comparison& comparison, Batch& batch);

/// Refuses a variant that does not make a valid scenario.
void check_each_variant(const Scenario& scenario);

}  // namespace weft
