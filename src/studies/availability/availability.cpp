#include "studies/availability/availability.hpp"

#include <algorithm>

#include "core/tally.hpp"
#include "report/wording.hpp"
#include "scenario/scenario_file.hpp"
#include "studies/report_parts.hpp"
#include "studies/variations.hpp"

namespace weft {
namespace {

constexpr double kSecondsInDay = 86'400;
constexpr std::size_t kMostTrials = 10'000;

Scenario job_alone(const Scenario& whole, JobId job) {
  Value keys = job_keys_from(whole, job, Time{});
  keys.edit("iterations") = Value(kTrialIterations);
  keys.edit("background") = Value(false);
  Scenario alone = whole.with(
      {{"jobs", Value::List{keys}}, {"faults", Value::List{}}, {"probes", Value::List{}}});
  alone.until = kNever;
  return alone;
}

void note_what_is_left_out(const Scenario& whole, const AvailabilityRow& row,
                           std::vector<std::string>& notes) {
  if (whole.jobs.size() > 1) add_once(notes, "The job runs without the scenario's other jobs.");
  if (!whole.faults.empty()) {
    add_once(notes, "The scenario's faults are left out; reliability.failures says what fails.");
  }
  if (row.reliability.other_stops == 0) {
    add_once(
        notes,
        "Failures of GPUs and software are left out. Set reliability.other_stops to count them; "
        "Llama 3 had 0.16 for each GPU and year.");
  }
  if (row.rates.gpus > whole.graph.hosts()) {
    add_once(notes,
             fmt::format("The price is for {}, but only this fabric of {} fails. A larger one "
                         "fails more often.",
                         count_of(row.rates.gpus, "GPU"), with_commas(whole.graph.hosts())));
  }
}

/// "host link down for 4 h"
std::string failure_name(const Failure& failure) {
  const bool is_down = failure.kind.ends_with("-down");
  std::string what = failure.kind == "nic-down" ? "NIC" : "GPU";
  if (!failure.tier.empty()) {
    what = failure.tier + (failure.kind == "switch-down" ? " switch" : " link");
  }
  return fmt::format("{} {} for {}", what,
                     is_down ? "down" : fmt::format("at {:.4g}%", 100 * failure.factor),
                     seconds_text(failure.length / 1_s));
}

Hazard hazard_of(const FailureEffect& effect, const Reliability& reliability) {
  const double length = effect.failure.length / 1_s;
  const double stopped = std::max(effect.time_to_die_s(), reliability.has_spares ? 0 : length);
  return {.fatal_rate = effect.per_second() * effect.fatal_share(),
          .downtime = stopped + reliability.restart / 1_s,
          .survived_rate = effect.per_second() * (1 - effect.fatal_share()),
          .stall = effect.stall_s(),
          .loss = effect.loss(),
          .slowed = std::max(length - effect.stall_s(), 0.0)};
}

void draw_up_account(AvailabilityRow& row, const std::vector<FailureEffect>& effects) {
  const Reliability& reliability = row.reliability;
  for (const FailureEffect& effect : effects) {
    row.causes.push_back({failure_name(effect.failure), effect});
    row.hazards.push_back(hazard_of(effect, reliability));
  }
  if (reliability.other_stops > 0) {
    const auto gpus = static_cast<double>(row.scenario.jobs[0].workload->hosts().size());
    row.causes.push_back({"other stops"});
    row.hazards.push_back(
        {reliability.other_stops * gpus / (365 * kSecondsInDay), reliability.restart / 1_s});
  }
  const double period = row.days * kSecondsInDay;
  const double checkpoint = reliability.checkpoint_takes / 1_s;
  row.best_interval_s = best_interval(row.hazards, checkpoint, period);
  row.best_goodput = expected_goodput(row.hazards, row.best_interval_s, checkpoint).share;
  row.interval_s =
      reliability.checkpoint_every ? *reliability.checkpoint_every / 1_s : row.best_interval_s;
  const Goodput goodput = expected_goodput(row.hazards, row.interval_s, checkpoint);
  row.goodput = goodput.share;
  for (std::size_t i = 0; i < row.hazards.size(); ++i) {
    LossCause& cause = row.causes[i];
    cause.restarts = row.hazards[i].fatal_rate * period;
    cause.events = cause.restarts + row.hazards[i].survived_rate * period;
    cause.share = goodput.lost[i];
    row.restarts += cause.restarts;
  }
  row.causes.push_back(
      {"checkpoints", {}, goodput.checkpoints * period / checkpoint, 0, goodput.checkpoints});
  std::ranges::stable_sort(row.causes, std::greater(), &LossCause::share);
}

void assess_row(AvailabilityRow& row, const AvailabilityOptions& options, Batch& batch) {
  const Results healthy = batch.run(row.scenario);
  const JobFigures figures = job_figures(row.scenario, healthy, 0);
  if (figures.failure.empty()) {
    row.step_us = figures.time_us / kTrialIterations;
    row.margin = figures.margin;
    draw_up_account(
        row, measure_effects(row.scenario, healthy, row.reliability, options.samples, batch));
  }
  row.failure = figures.failure.empty() ? "" : "even without failures, " + figures.failure;
}

}  // namespace

AvailabilityStudy plan_availability(const ScenarioSource& source,
                                    const AvailabilityOptions& options) {
  AvailabilityStudy study;
  std::size_t trials = 0;
  for (Alternative& alternative : study_rows(source, options.varied, options.variants)) {
    AvailabilityRow& row = study.rows.emplace_back(AvailabilityRow{std::move(alternative)});
    const Scenario whole = source.check(row.changes);
    const JobId job = choose_job(whole, options.job);
    row.scenario = job_alone(whole, job);
    row.reliability = read_reliability(whole.settings);
    row.rates = cost_rates(whole, job);
    row.days = options.days;
    row.failure = BatchInterrupted::kReason;
    note_what_is_left_out(whole, row, study.notes);
    for (const std::string& warning : whole.warnings) add_once(study.warnings, warning);
    trials += row.reliability.failures.size() * options.samples;
    if (trials <= kMostTrials) continue;
    refuse(Where("weft availability"),
           "that is past the limit of {} trials; use fewer samples, failures or values",
           with_commas(kMostTrials));
  }
  std::vector<const Scenario*> scenarios;
  for (const AvailabilityRow& row : study.rows) scenarios.push_back(&row.scenario);
  // A trial takes one or two runs.
  const EngineKind engine = engine_for_runs(
      scenarios, 2 * static_cast<double>(trials) / static_cast<double>(scenarios.size()));
  for (AvailabilityRow& row : study.rows) {
    if (!engine_change(row.scenario, engine).empty()) row.scenario.engine = engine;
  }
  return study;
}

void run_availability(AvailabilityStudy& study, const AvailabilityOptions& options, Batch& batch) {
  for (std::size_t index = 0; index < study.rows.size(); ++index) {
    AvailabilityRow& row = study.rows[index];
    try {
      assess_row(row, options, batch);
    } catch (const BatchInterrupted&) {
      return;
    }
    if (!row.failure.empty()) continue;
    if (!study.best || row.steps() > study.rows[*study.best].steps()) study.best = index;
  }
}

}  // namespace weft
