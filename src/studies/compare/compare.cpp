#include "studies/compare/compare.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <set>

#include "core/spelling.hpp"
#include "runtime/straggler.hpp"
#include "scenario/scenario_file.hpp"
#include "studies/statistics.hpp"
#include "studies/variations.hpp"

namespace weft {
namespace {

/// An error that also says in which row or variant it arose.
class ErrorInRow final : public InputError {
 public:
  ErrorInRow(const InputError& error, const char* row, const std::string& name)
      : InputError(error),
        text_(fmt::format("{} (in {} {})", error.what(), row, in_quotes(name))) {}
  const char* what() const noexcept override { return text_.what(); }

 private:
  std::runtime_error text_;  // unlike a string, it is copied without throwing
};

std::vector<Alternative> alternatives_for(const ScenarioSource& source,
                                          const CompareOptions& options) {
  if (!options.varied.empty()) return grid_of(options.varied);
  const Scenario scenario = source.check();
  std::vector<Alternative> variants = variants_of(scenario.settings);
  if (!variants.empty()) return variants;
  if (options.seeds > 1) return {{scenario.name, {}}};
  refuse(scenario.settings.where(),
         "there is nothing to compare; give --vary KEY=A,B or --seeds N, or add variants to the "
         "scenario");
}

/// Values that only clash with each other keep their row. One that works in no row is a mistake.
void refuse_unusable_values(const Comparison& comparison) {
  std::set<std::string> usable;
  for (const ComparedRow& row : comparison.rows) {
    if (!row.scenario) continue;
    for (const Change& change : row.changes) usable.insert(change.assignment());
  }
  for (const ComparedRow& row : comparison.rows) {
    const bool clashes = !comparison.keys.empty() &&
                         std::ranges::all_of(row.changes, [&usable](const Change& change) {
                           return usable.contains(change.assignment());
                         });
    if (row.scenario || clashes) continue;
    if (comparison.rows.size() == 1 || comparison.keys.size() == 1) throw InputError(*row.refusal);
    throw ErrorInRow(*row.refusal, "row", row.name);
  }
}

void agree_on_engine(Comparison& comparison) {
  std::vector<const Scenario*> scenarios;
  for (const ComparedRow& row : comparison.rows) {
    if (row.scenario) scenarios.push_back(row.scenario.get());
  }
  const EngineKind engine = common_engine(scenarios);
  for (ComparedRow& row : comparison.rows) {
    const Changes change = row.scenario ? engine_change(*row.scenario, engine) : Changes{};
    if (!change.empty()) row.scenario = std::make_shared<Scenario>(row.scenario->with(change));
  }
}

Rate mean_nic_rate(const Scenario& scenario, JobId job) {
  const std::vector<HostId>& hosts = scenario.jobs[job].workload->hosts();
  std::vector<double> rates;
  rates.reserve(hosts.size());
  for (const HostId host : hosts) rates.push_back(scenario.graph.total_rate(host).real());
  return Rate(std::llround(mean_of(rates)));
}

JobFigures run_one_seed(ComparedRow& row, std::size_t index, Batch& batch,
                        std::atomic<bool>& has_internal_error) {
  const std::int64_t seed = later_seed(row.scenario->seed, index);
  try {
    Scenario scenario = index == 0 ? *row.scenario : row.scenario->with({{"seed", seed}});
    scenario.engine = row.scenario->engine;
    Results results = batch.run(scenario, {.telemetry = index == 0});
    if (results.telemetry) row.findings = diagnose(*results.telemetry).findings;
    results.telemetry.reset();
    if (results.corrupt > 0_B) has_internal_error = true;
    JobFigures figures = job_figures(scenario, results, row.job);
    Recurrence parts;
    if (figures.failure.empty()) {
      parts = measure_recurrence(scenario, results, row.job, batch);
      figures.add_recurrence(parts, scenario.jobs[row.job]);
    }
    if (index > 0) return figures;  // only the first seed's results are shown
    measure_stragglers(scenario, results, {}, [&](const Scenario& healthy, const RunOptions&) {
      return parts.healthy ? std::move(*parts.healthy) : batch.run(healthy);
    });
    row.results = std::move(results);
    return figures;
  } catch (const InputError& error) {
    return {seed, error.what()};
  } catch (const std::logic_error& error) {
    has_internal_error = true;
    return {seed, fmt::format("internal error: {}", error.what())};
  }
}

std::string failure_among(const std::vector<JobFigures>& seeds) {
  const auto has_failed = [](const JobFigures& run) { return !run.failure.empty(); };
  const auto first = std::ranges::find_if(seeds, has_failed);
  if (first == seeds.end()) return "";
  if (seeds.size() == 1) return first->failure;
  return fmt::format("{} of {} seeds failed; on seed {}, {}",
                     std::ranges::count_if(seeds, has_failed), seeds.size(), first->seed,
                     first->failure);
}

/// Sets each row's `slowdown` by its `time`, and returns the row that has the least.
std::optional<std::size_t> rank_rows(Comparison& comparison, double JobFigures::*time,
                                     Slowdown ComparedRow::*slowdown) {
  std::vector<ComparedRow>& rows = comparison.rows;
  std::optional<std::size_t> best;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (!rows[index].completed()) continue;
    if (!best || rows[index].mean(time) < rows[*best].mean(time)) best = index;
  }
  for (ComparedRow& row : rows) {
    if (!row.completed()) continue;
    const double share = row.mean(time) / rows[*best].mean(time) - 1;
    const bool may_be_chance =
        comparison.seeds > 1 && share > 0 &&
        !paired_difference(row.samples(time), rows[*best].samples(time)).is_positive();
    const bool is_within_margins =
        share > 0 && share <= row.mean(&JobFigures::margin) + rows[*best].mean(&JobFigures::margin);
    const bool is_tied = is_within_margins || (may_be_chance && share <= kLargestTie);
    row.*slowdown = {share, is_tied, may_be_chance && !is_tied};
  }
  return best;
}

}  // namespace

double ComparedRow::mean(double JobFigures::*figure) const { return mean_of(samples(figure)); }

std::optional<double> ComparedRow::recovery_us() const {
  std::vector<double> times;
  for (const JobFigures& run : seeds) {
    if (!run.recovery_us) return std::nullopt;
    times.push_back(*run.recovery_us);
  }
  return times.empty() ? std::nullopt : std::optional(mean_of(times));
}

bool Comparison::completed() const { return std::ranges::all_of(rows, &ComparedRow::completed); }

std::vector<const ComparedRow*> Comparison::completed_rows() const {
  std::vector<const ComparedRow*> found;
  for (const ComparedRow& row : rows) {
    if (row.completed()) found.push_back(&row);
  }
  return found;
}

bool Comparison::has_flows() const {
  return std::ranges::any_of(rows, [](const ComparedRow& row) {
    return row.scenario && row.scenario->engine == EngineKind::flow;
  });
}

bool Comparison::nic_rates_differ() const {
  std::set<Rate> rates;
  for (const ComparedRow& row : rows) {
    if (row.scenario) rates.insert(row.nic_rate);
  }
  return rates.size() > 1;
}

bool Comparison::fabric_costs_differ() const {
  std::set<double> costs;
  for (const ComparedRow* row : completed_rows()) costs.insert(row->fabric_per_day());
  return costs.size() > 1;
}

std::vector<std::string> Comparison::warnings() const {
  std::vector<std::string> all;
  for (const ComparedRow& row : rows) {
    if (!row.scenario) continue;
    for (const std::string& warning : row.scenario->warnings) {
      if (std::ranges::count(all, warning) == 0) all.push_back(warning);
    }
  }
  return all;
}

Comparison plan_comparison(const ScenarioSource& source, const CompareOptions& options,
                           Batch& batch) {
  Comparison comparison;
  comparison.seeds = options.seeds;
  for (Alternative& alternative : alternatives_for(source, options)) {
    comparison.rows.push_back({std::move(alternative)});
  }
  const Where seeds_flag(fmt::format("--seeds {}", options.seeds));
  if (options.seeds == 0 || options.seeds > kMostSeeds) {
    refuse(seeds_flag, "it must be 1 to {}", with_commas(kMostSeeds));
  }
  if (comparison.rows.size() * options.seeds > kMostComparedRuns) {
    refuse(seeds_flag, "with {} rows that is past the limit of {} runs; use fewer seeds or values",
           comparison.rows.size(), with_commas(kMostComparedRuns));
  }
  if (!options.varied.empty()) {
    for (const Change& change : comparison.rows[0].changes) comparison.keys.push_back(change.key);
  }
  batch.for_each(comparison.rows.size(), [&](std::size_t index) {
    ComparedRow& row = comparison.rows[index];
    try {
      row.scenario = std::make_shared<Scenario>(source.load(row.changes));
    } catch (const InputError& error) {
      row.failure = row.refusal.emplace(error).what();
      return;
    }
    row.job = choose_job(*row.scenario, options.job);
    row.rates = cost_rates(*row.scenario, row.job);
    row.nic_rate = mean_nic_rate(*row.scenario, row.job);
    row.parts = count_parts(*row.scenario);
  });
  refuse_unusable_values(comparison);
  agree_on_engine(comparison);
  for (const ComparedRow& row : comparison.rows) {
    if (row.scenario && comparison.name.empty()) comparison.name = row.scenario->name;
  }
  return comparison;
}

void run_comparison(Comparison& comparison, Batch& batch) {
  std::vector<ComparedRow*> runnable;
  for (ComparedRow& row : comparison.rows) {
    if (!row.scenario) continue;
    for (std::size_t seed = 0; seed < comparison.seeds; ++seed) {
      row.seeds.push_back({later_seed(row.scenario->seed, seed), BatchInterrupted::kReason});
    }
    runnable.push_back(&row);
  }
  std::atomic<bool> has_internal_error = false;
  batch.for_each_until_interrupted(runnable.size() * comparison.seeds, [&](std::size_t index) {
    ComparedRow& row = *runnable[index / comparison.seeds];
    const std::size_t seed = index % comparison.seeds;
    row.seeds[seed] = run_one_seed(row, seed, batch, has_internal_error);
  });
  comparison.has_internal_error = has_internal_error;
  for (ComparedRow* row : runnable) row->failure = failure_among(row->seeds);
  comparison.fastest = rank_rows(comparison, &JobFigures::time_us, &ComparedRow::slowdown);
  rank_rows(comparison, &JobFigures::recurring_us, &ComparedRow::recurring);
}

void check_each_variant(const Scenario& scenario) {
  for (const Alternative& variant : variants_of(scenario.settings)) {
    try {
      scenario.source->check(variant.changes);
    } catch (const InputError& error) {
      throw ErrorInRow(error, "variant", variant.name);
    }
  }
}

}  // namespace weft
