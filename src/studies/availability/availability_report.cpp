#include "studies/availability/availability_report.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/tally.hpp"
#include "io/csv.hpp"
#include "report/summary.hpp"
#include "report/wording.hpp"
#include "studies/report_parts.hpp"

namespace weft {
namespace {

using AssessedRows = std::vector<const AvailabilityRow*>;

AssessedRows assessed_rows(const AvailabilityStudy& study) {
  AssessedRows rows;
  for (const AvailabilityRow& row : study.rows) {
    if (row.failure.empty()) rows.push_back(&row);
  }
  return rows;
}

/// An expected count, which may be far below 1.
std::string expected_text(double count) {
  if (count >= 100) return with_commas(std::llround(count));
  if (count > 0 && count < 0.001) return "<0.001";
  return count < 1 ? fmt::format("{:.2g}", count) : fmt::format("{:.3g}", count);
}

std::string goodput_text(double share) { return fmt::format("{:.2f}%", 100 * share); }

/// Below these, an effect is within what another seed would change.
bool stalls(const AvailabilityRow& row, const FailureEffect& effect) {
  return effect.stall_s() * 1e6 > 0.01 * row.step_us;
}
bool slows(const FailureEffect& effect) { return effect.loss() > 0.001; }

double slowdown_of(double loss) { return loss / (1 - loss); }

/// One word, for scripts: the worst that happens.
std::string effect_word(const AvailabilityRow& row, const LossCause& cause) {
  if (!cause.effect) return cause.restarts > 0 ? "dies" : "stalls";
  if (cause.effect->fatal_share() > 0) return "dies";
  if (slows(*cause.effect)) return "slows";
  return stalls(row, *cause.effect) ? "stalls" : "none";
}

std::string effect_text(const AvailabilityRow& row, const LossCause& cause) {
  if (!cause.effect) {
    return cause.restarts > 0 ? "dies"
                              : "stalls " + seconds_text(row.reliability.checkpoint_takes / 1_s);
  }
  const FailureEffect& effect = *cause.effect;
  if (effect.places_in_use == 0) return "uses none";
  if (effect.fatal_share() == 1) return "dies after " + seconds_text(effect.time_to_die_s());
  std::vector<std::string> parts;
  if (effect.fatal_share() > 0) {
    parts.push_back(fmt::format("dies in {:.0f}%", 100 * effect.fatal_share()));
  }
  if (stalls(row, effect)) parts.push_back("stalls " + seconds_text(effect.stall_s()));
  if (slows(effect)) parts.push_back(percent_text(slowdown_of(effect.loss())) + " slower");
  return parts.empty() ? "goes on" : fmt::to_string(fmt::join(parts, ", "));
}

bool is_guess(const LossCause& cause) {
  return cause.effect && cause.effect->failure.is_rate_guessed;
}

std::vector<std::string> guesses_of(const AvailabilityRow& row) {
  std::vector<std::string> guesses;
  bool lengths = false;
  for (const LossCause& cause : row.causes) {
    if (is_guess(cause)) guesses.push_back("the rate of " + cause.name);
    lengths = lengths || (cause.effect && cause.effect->failure.is_length_guessed);
  }
  if (lengths) guesses.emplace_back("how long each failure lasts");
  return guesses;
}

void add_interval_advice(report::Verdict& verdict, const AvailabilityRow& row) {
  const std::string every = seconds_text(row.interval_s);
  if (!row.reliability.checkpoint_every) {
    verdict.paragraphs.push_back(
        fmt::format("It takes a checkpoint every {}, which is the best interval.", every));
  } else if (row.best_goodput > row.goodput + 0.001) {
    verdict.paragraphs.push_back(fmt::format(
        "A checkpoint every {}, in place of every {}, would give a goodput of {} and save {}.",
        seconds_text(row.best_interval_s), every, goodput_text(row.best_goodput),
        dollars_text(row.dollars(row.best_goodput - row.goodput))));
  }
}

report::Verdict best_row_verdict(const AvailabilityStudy& study, const AvailabilityRow& best) {
  const double lost = 1 - best.goodput;
  const std::string outcome =
      fmt::format("a goodput of {}, with {} restarts in {:.4g} days", goodput_text(best.goodput),
                  expected_text(best.restarts), best.days);
  report::Verdict verdict{
      report::Tone::plain,
      study.rows.size() > 1 ? fmt::format("{} gets most work done: {}", best.name, outcome)
                            : fmt::format("{} has {}", best.scenario.jobs[0].name, outcome),
      {fmt::format("It loses {} GPU-hours, or {}. The largest part is {}, for {}.",
                   expected_text(best.gpu_hours(lost)), dollars_text(best.dollars(lost)),
                   dollars_text(best.dollars(best.causes[0].share)), best.causes[0].name)},
      {{"Goodput", goodput_text(best.goodput), best.name},
       {"Restarts", expected_text(best.restarts), fmt::format("in {:.4g} days", best.days)},
       {"GPU-hours lost", expected_text(best.gpu_hours(lost))},
       {"Cost", dollars_text(best.dollars(lost)), "of failures and checkpoints"}}};
  add_interval_advice(verdict, best);
  const AvailabilityRow& worst =
      *std::ranges::min(assessed_rows(study), {}, &AvailabilityRow::steps);
  if (worst.steps() < best.steps()) {
    verdict.paragraphs.push_back(
        fmt::format("{} gets {} less done. Its goodput is {}, with {} restarts, and its healthy "
                    "step takes {} against {}.",
                    worst.name, percent_text(1 - worst.steps() / best.steps()),
                    goodput_text(worst.goodput), expected_text(worst.restarts),
                    microseconds_text(worst.step_us), microseconds_text(best.step_us)));
    if (best.margin > 0 &&
        std::abs(worst.step_us / best.step_us - 1) <= best.margin + worst.margin) {
      verdict.paragraphs.back() +=
          " Those times lie within the flow engine's margins, so go by the goodput.";
    }
  }
  if (!guesses_of(best).empty()) {
    verdict.paragraphs.emplace_back(
        "The rates marked (guess) are not published, and neither is how long any failure lasts. "
        "Give your own under reliability.failures.");
  }
  verdict.paragraphs.push_back(
      fmt::format("The price is for {} at {} an hour. All figures are expected values.",
                  count_of(best.rates.gpus, "GPU"), dollars_text(best.rates.gpu_hour)));
  verdict.paragraphs.insert(verdict.paragraphs.end(), study.notes.begin(), study.notes.end());
  return verdict;
}

report::Verdict availability_verdict(const AvailabilityStudy& study) {
  report::Verdict verdict{report::Tone::bad, "No account could be drawn up"};
  if (study.best) verdict = best_row_verdict(study, study.rows[*study.best]);
  for (const AvailabilityRow& row : study.rows) {
    if (row.failure.empty()) continue;
    verdict.points.push_back((row.name.empty() ? "" : row.name + ": ") + row.failure);
    if (study.best) verdict.tone = report::Tone::warning;
  }
  return verdict;
}

report::Table availability_table(const AvailabilityStudy& study) {
  report::Table table{{"Run", "Step", "Goodput", "Restarts", "Checkpoint every", "GPU-hours lost",
                       "Cost", "Work done"}};
  const AvailabilityRow& best = study.rows[study.best.value()];
  for (const AvailabilityRow* row : assessed_rows(study)) {
    table.rows.push_back({{row->name, row == &best ? report::Tone::good : report::Tone::plain},
                          microseconds_text(row->step_us),
                          goodput_text(row->goodput),
                          expected_text(row->restarts),
                          seconds_text(row->interval_s),
                          expected_text(row->gpu_hours(1 - row->goodput)),
                          dollars_text(row->dollars(1 - row->goodput)),
                          best.steps() > 0 ? percent_text(row->steps() / best.steps()) : "-"});
  }
  return table;
}

report::Table causes_table(const AvailabilityRow& row) {
  report::Table table{{row.name.empty() ? "Cause" : "Cause, for " + row.name,
                       {"Times", report::Column::Align::right},
                       "The job",
                       {"Restarts", report::Column::Align::right},
                       "Lost",
                       "Cost"}};
  for (const LossCause& cause : row.causes) {
    table.rows.push_back(
        {cause.name + (is_guess(cause) ? " (guess)" : ""),
         expected_text(cause.events),
         {effect_text(row, cause), cause.restarts > 0 ? report::Tone::bad : report::Tone::plain},
         expected_text(cause.restarts),
         fmt::format("{:.3f}%", 100 * cause.share),
         dollars_text(row.dollars(cause.share))});
  }
  return table;
}

report::Table failure_rates_table(const AvailabilityRow& row) {
  report::Table table{
      {"Failure", "Each, a year", "Places", "Used by the job", "Tried at", "Source of the rate"}};
  table.caption = row.name;
  for (const LossCause& cause : row.causes) {
    if (!cause.effect) continue;
    const Failure& failure = cause.effect->failure;
    std::vector<std::string> places;
    for (const FailureTrial& trial : cause.effect->trials) add_once(places, trial.place);
    table.rows.push_back(
        {cause.name, fmt::format("{:.4g}", failure.per_year), with_commas(cause.effect->places),
         with_commas(cause.effect->places_in_use), some_of(places),
         is_guess(cause) ? report::Cell("a guess", report::Tone::warning)
                         : report::Cell(failure.source.empty() ? "the scenario" : failure.source)});
  }
  return table;
}

/// The dearest causes of any row have a colour each.
report::Chart losses_chart(const AssessedRows& rows) {
  constexpr std::size_t kMostColours = 7;
  std::vector<std::pair<double, std::string>> dearest;
  for (const AvailabilityRow* row : rows) {
    for (const LossCause& cause : row->causes) dearest.emplace_back(cause.share, cause.name);
  }
  std::ranges::sort(dearest, std::greater());
  std::vector<std::string> names;
  for (const auto& [share, name] : dearest) {
    if (names.size() < kMostColours && share > dearest[0].first / 200) add_once(names, name);
  }
  names.emplace_back("the rest");
  report::Chart chart{.kind = report::Chart::Kind::stacked_bars,
                      .title = "What is lost, by cause",
                      .y = {"Cost", "$"}};
  for (const std::string& name : names) {
    chart.curves.push_back({name, {}, std::vector<double>(rows.size())});
  }
  for (const AvailabilityRow* row : rows) {
    for (const LossCause& cause : row->causes) {
      const auto named = std::find(names.begin(), names.end() - 1, cause.name);
      chart.curves[static_cast<std::size_t>(named - names.begin())].y[chart.categories.size()] +=
          row->dollars(cause.share);
    }
    chart.categories.push_back(row->name.empty() ? row->scenario.jobs[0].name : row->name);
  }
  return chart;
}

report::Chart interval_chart(const AssessedRows& rows) {
  constexpr std::size_t kMostCurves = 8;
  constexpr int kPoints = 40;
  report::Chart chart{
      .title = "Goodput by the interval between checkpoints",
      .x = {"Interval", "h", true},
      .y = {"Goodput", "%", false, 100, 100},
      .note = "Frequent checkpoints take time, and rare ones lose more work to each restart"};
  const double shortest =
      std::ranges::min(rows, {}, &AvailabilityRow::best_interval_s)->best_interval_s / 10;
  const double longest =
      std::ranges::max(rows, {}, &AvailabilityRow::best_interval_s)->best_interval_s * 5;
  for (const AvailabilityRow* row : std::span(rows).first(std::min(rows.size(), kMostCurves))) {
    report::Curve& curve = chart.curves.emplace_back(report::Curve{row->name});
    for (int i = 0; i <= kPoints; ++i) {
      const double interval = shortest * std::pow(longest / shortest, 1.0 * i / kPoints);
      curve.x.push_back(interval / 3'600);
      curve.y.push_back(
          100 *
          expected_goodput(row->hazards, interval, row->reliability.checkpoint_takes / 1_s).share);
    }
    chart.y.min = std::min(chart.y.min.value(), std::max(100 - 400 * (1 - row->best_goodput), 0.0));
  }
  return chart;
}

Json effect_json(const FailureEffect& effect) {
  const Failure& failure = effect.failure;
  Json trials = Json::array();
  for (const FailureTrial& trial : effect.trials) {
    trials.push_back({{"place", trial.place},
                      {"at_us", in_us(trial.fault.at)},
                      {"dies", trial.is_fatal},
                      {"stall_us", trial.stall_s * 1e6},
                      {"slowdown", slowdown_of(trial.loss)}});
  }
  return {{"kind", failure.kind},
          {"tier", or_null(failure.tier)},
          {"per_year", failure.per_year},
          {"for_us", in_us(failure.length)},
          {"guess", failure.is_rate_guessed},
          {"source", or_null(failure.source)},
          {"places", effect.places},
          {"places_in_use", effect.places_in_use},
          {"fatal_share", effect.fatal_share()},
          {"dies_after_us", effect.fatal_share() > 0 ? Json(effect.time_to_die_s() * 1e6) : Json()},
          {"stall_us", effect.stall_s() * 1e6},
          {"slowdown", slowdown_of(effect.loss())},
          {"trials", trials}};
}

/// All null for a row that failed.
Json account_json(const AvailabilityRow& row) {
  Json json = {{"goodput", row.goodput},
               {"restarts", row.restarts},
               {"lost_gpu_hours", row.gpu_hours(1 - row.goodput)},
               {"dollars", row.dollars(1 - row.goodput)},
               {"step_us", row.step_us},
               {"steps", row.steps()},
               {"checkpoint_every_us", row.interval_s * 1e6},
               {"best_checkpoint_every_us", row.best_interval_s * 1e6}};
  for (Json& figure : json) {
    if (!row.failure.empty()) figure = nullptr;
  }
  json["guesses"] = guesses_of(row);
  json["causes"] = Json::array();
  for (const LossCause& cause : row.causes) {
    Json& entry = json["causes"].emplace_back(Json{{"name", cause.name},
                                                   {"effect", effect_word(row, cause)},
                                                   {"events", cause.events},
                                                   {"restarts", cause.restarts},
                                                   {"lost_share", cause.share},
                                                   {"lost_gpu_hours", row.gpu_hours(cause.share)},
                                                   {"dollars", row.dollars(cause.share)}});
    if (cause.effect) entry.update(effect_json(*cause.effect));
  }
  return json;
}

}  // namespace

report::Document availability_document(const AvailabilityStudy& study) {
  const AvailabilityRow& shown = study.rows[study.best.value_or(0)];
  const Scenario& scenario = shown.scenario;
  const bool is_one_fabric = std::ranges::all_of(study.rows, [&](const AvailabilityRow& row) {
    return fabric_text(row.scenario.graph) == fabric_text(scenario.graph);
  });
  report::Document document{
      .command = "availability",
      .title = scenario.name,
      .subtitle = fmt::format(
          "{:.4g} days of job {}{}; {} engine", shown.days, scenario.jobs[0].name,
          is_one_fabric ? " on " + fabric_text(scenario.graph) : "", name_of(scenario.engine)),
      .verdict = availability_verdict(study)};
  const AssessedRows rows = assessed_rows(study);
  if (rows.empty()) return document;
  report::Section overview{"Overview", {losses_chart(rows), interval_chart(rows)}};
  if (study.rows.size() > 1) {
    overview.blocks.insert(overview.blocks.begin(), availability_table(study));
  }
  report::Section causes{"Causes"};
  report::Section rates{"Rates"};
  for (const AvailabilityRow* row : rows) {
    causes.add(causes_table(*row));
    report::Table table = failure_rates_table(*row);
    if (!table.rows.empty()) rates.add(page_only(std::move(table)));
  }
  document.sections = {overview, causes, rates};
  return document;
}

Json availability_json(const AvailabilityStudy& study) {
  const AvailabilityRow& shown = study.rows[study.best.value_or(0)];
  Json json = document_head("availability", shown.scenario.name);
  json.update({{"job", shown.scenario.jobs[0].name},
               {"days", shown.days},
               {"engine", name_of(shown.scenario.engine)}});
  json.update(account_json(shown));
  json["notes"] = study.notes;
  json["best"] = or_null(study.best);
  for (const AvailabilityRow& row : study.rows) {
    Json& entry =
        json["runs"].emplace_back(Json{{"name", row.name.empty() ? row.scenario.name : row.name},
                                       {"set", changes_json(row.changes)},
                                       {"completed", row.failure.empty()},
                                       {"cost", rates_json(row.rates)}});
    if (!row.failure.empty()) entry["reason"] = row.failure;
    entry.update(account_json(row));
  }
  return json;
}

void write_causes_csv(std::ostream& out, const AvailabilityStudy& study) {
  const auto figure = [](double value) { return CsvWriter::Significant{value, 6}; };
  CsvWriter csv(out, kCausesColumns);
  for (const AvailabilityRow& row : study.rows) {
    for (const LossCause& cause : row.causes) {
      csv.row(row.name.empty() ? row.scenario.name : row.name, cause.name, effect_word(row, cause),
              figure(cause.events), figure(cause.restarts), figure(cause.share),
              figure(row.gpu_hours(cause.share)), figure(row.dollars(cause.share)));
    }
  }
}

}  // namespace weft
