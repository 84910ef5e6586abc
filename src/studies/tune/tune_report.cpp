#include "studies/tune/tune_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "report/summary.hpp"
#include "report/wording.hpp"
#include "settings/quantity_text.hpp"
#include "studies/report_parts.hpp"
#include "studies/tune/device_settings.hpp"

namespace weft {
namespace {

bool has_improved(const Tuning& tuning) { return tuning.verdict == Tuning::Verdict::improved; }

std::string tuning_subtitle(const Tuning& tuning) {
  return fmt::format("job {} on {}; {} run{}", tuning.scenario->jobs[tuning.job].name,
                     fabric_text(tuning.scenario->graph), tuning.runs, tuning.runs == 1 ? "" : "s");
}

std::string fresh_seeds_text(const Tuning& tuning) {
  const double before = mean_of(times_us(tuning.fresh_before));
  return fmt::format(
      "On {} seeds that the search did not use, the mean time goes from {} to {}: a {} of {}, "
      "give or take {} at 95% confidence.",
      tuning.fresh_before.size(), microseconds_text(before),
      microseconds_text(mean_of(times_us(tuning.fresh_after))),
      tuning.gain_us.mean < 0 ? "loss" : "gain",
      percent_text(std::abs(tuning.gain_us.mean) / before),
      percent_text(tuning.gain_us.margin / before));
}

report::Verdict improvement_verdict(const Tuning& tuning) {
  const std::string gain =
      percent_text(tuning.gain_us.mean / mean_of(times_us(tuning.fresh_before)));
  const double saving = tuning.saving_per_day();
  report::Verdict verdict{
      report::Tone::good,
      fmt::format("Tuning cuts the job's time by {}, which {} {} a day", gain,
                  saving < 0 ? "holds only under the faults: it otherwise costs" : "saves",
                  dollars_text(std::abs(saving))),
      {fresh_seeds_text(tuning), cost_basis_text(tuning.rates, tuning.before.communication_share)},
      {{"Before", microseconds_text(mean_of(times_us(tuning.fresh_before)))},
       {"After", microseconds_text(mean_of(times_us(tuning.fresh_after)))},
       {"Ideal", microseconds_text(tuning.before.ideal_us)},
       {saving < 0 ? "Cost a day" : "Saving a day", dollars_text(std::abs(saving)),
        fmt::format("on {} GPUs", with_commas(tuning.rates.gpus))}}};
  if (saving < 0) verdict.tone = report::Tone::warning;
  if (const double once = tuning.saving_once(); rounded_dollars(std::abs(once)) > 0) {
    verdict.paragraphs.push_back(
        fmt::format("That is the price of what recurs. What the faults cost once {} by {}.",
                    once < 0 ? "rises" : "falls", dollars_text(std::abs(once))));
  }
  return verdict;
}

report::Verdict interrupted_verdict(const Tuning& tuning) {
  report::Verdict verdict{
      report::Tone::warning,
      fmt::format("Nothing is confirmed after {}", count_of(tuning.trials.size(), "trial"))};
  if (!tuning.best_trial_us) return verdict;
  verdict.paragraphs.push_back(
      fmt::format("The best took {} in place of {}, which may be luck: {}.",
                  microseconds_text(*tuning.best_trial_us), microseconds_text(tuning.untuned_us),
                  changes_text(tuning.space.changes_for(tuning.values), ", ")));
  return verdict;
}

/// Empty unless the limits ruled out a trial that was clearly faster than any within them.
std::string forgone_gain_text(const Tuning& tuning) {
  double within = tuning.untuned_us;
  double beyond = tuning.untuned_us;
  for (const Merit& trial : tuning.trials) {
    double& least = trial.excess > 0 ? beyond : within;
    least = std::min(least, trial.time_us);
  }
  if (beyond > within * (1 - kLeastGain)) return "";
  return fmt::format(
      "A trial that did not keep the limits cut the time by {}. To allow more, raise "
      "--max-latency, --max-queue or --max-slowdown.",
      percent_text(1 - beyond / tuning.untuned_us));
}

report::Verdict standstill_verdict(const Tuning& tuning) {
  using enum Tuning::Verdict;
  constexpr double kFarFromIdeal = 1.2;
  if (tuning.verdict == interrupted) return interrupted_verdict(tuning);
  if (tuning.verdict == unfinished) {
    return {report::Tone::bad,
            "The scenario does not finish as it is, so there is no time to improve on",
            {fmt::format("On seed {}, {}.", tuning.before.seed, tuning.before.failure)}};
  }
  report::Verdict verdict{report::Tone::plain,
                          "Nothing better was found: keep the settings as they are"};
  if (!forgone_gain_text(tuning).empty()) {
    verdict.tone = report::Tone::warning;
    verdict.headline = "Nothing better was found within the limits";
  }
  if (tuning.verdict == nothing_to_tune) {
    verdict.headline = "There is nothing to tune: the job has no congestion control to adjust";
  } else if (tuning.verdict == not_confirmed) {
    verdict.paragraphs.push_back(fmt::format("The best trial{}. {}",
                                             std::ranges::all_of(tuning.limits, &Limit::holds)
                                                 ? "'s gain did not hold"
                                                 : " broke a limit on fresh seeds",
                                             fresh_seeds_text(tuning)));
  } else {
    verdict.paragraphs.push_back(
        fmt::format("None of {} trials was {:.0f}% faster within the limits.", tuning.trials.size(),
                    100 * kLeastGain));
  }
  const double ratio = tuning.before.time_us / tuning.before.ideal_us;
  verdict.paragraphs.push_back(fmt::format(
      "The job takes {}, {:.2f}x its ideal.{}", microseconds_text(tuning.before.time_us), ratio,
      ratio > kFarFromIdeal
          ? " weft diagnose may find the cause in the routing, other traffic or a fault."
          : ""));
  verdict.figures = {{"Time", microseconds_text(tuning.before.time_us)},
                     {"Ideal", microseconds_text(tuning.before.ideal_us)}};
  return verdict;
}

report::Verdict tuning_verdict(const Tuning& tuning) {
  report::Verdict verdict =
      has_improved(tuning) ? improvement_verdict(tuning) : standstill_verdict(tuning);
  verdict.points = tuning.notes;
  if (const std::string forgone = forgone_gain_text(tuning); !forgone.empty()) {
    verdict.points.push_back(forgone);
  }
  const bool changes_control = std::ranges::any_of(tuning.changes, [](const Change& change) {
    return change.key.find(".cc") != std::string::npos;
  });
  if (changes_control && tuning.space.control != "dcqcn") {
    verdict.points.push_back(
        fmt::format("The keys of cc {} have no mlx5 sysfs form; only those of dcqcn do.",
                    tuning.space.control));
  }
  return verdict;
}

report::Table changed_settings_table(const Tuning& tuning) {
  report::Table table{{"Setting", "Before", "After"}};
  for (const Change& change : tuning.changes) {
    const auto knob = std::ranges::find(tuning.space.knobs, change.key, &Knob::path);
    table.rows.push_back({change.key,
                          knob == tuning.space.knobs.end() ? "none" : knob->current.text(),
                          change.value.text()});
  }
  return table;
}

report::Table effects_table(const Tuning& tuning) {
  report::Table table{{fmt::format("On seed {}", tuning.before.seed), "Before", "After"}};
  const auto add = [&](const char* name, std::string (*text)(const JobFigures&)) {
    table.rows.push_back({name, text(tuning.before), text(tuning.after)});
  };
  using Run = const JobFigures&;
  add("job time", [](Run run) { return microseconds_text(run.time_us); });
  add("p99 latency", [](Run run) { return microseconds_text(run.p99_packet_us); });
  add("peak queue", [](Run run) { return rounded(run.counters.peak_queue); });
  add("ECN marks", [](Run run) { return with_commas(run.counters.ecn_marks); });
  add("PFC pauses", [](Run run) { return with_commas(run.counters.pfc_pauses); });
  add("drops", [](Run run) { return with_commas(run.counters.drops); });
  return table;
}

std::string limit_figure_text(const Limit& limit, double figure) {
  if (!std::isfinite(figure)) return "-";
  if (limit.kind == Limit::Kind::slowdown) return percent_text(limit.shown(figure));
  // Larger figures would overflow a time or a size.
  figure = std::min(figure, 1e12);
  return limit.kind == Limit::Kind::latency ? microseconds_text(figure)
                                            : rounded(Bytes(std::llround(figure)));
}

report::Table limits_table(const Tuning& tuning) {
  constexpr std::array kNames = {"p99 latency of ", "peak queue", "slowdown of "};
  report::Table table{{tuning.fresh_before.empty() ? "Limit" : "Limit, on the fresh seeds",
                       "Before", "At most", "After", "Set by"}};
  for (const Limit& limit : tuning.limits) {
    const bool is_queue = limit.kind == Limit::Kind::queue;
    const auto text = [&limit](double figure) { return limit_figure_text(limit, figure); };
    const report::Tone tone = limit.holds() ? report::Tone::plain : report::Tone::bad;
    table.rows.push_back(
        {kNames.at(static_cast<std::size_t>(limit.kind)) +
             (is_queue ? "" : tuning.scenario->jobs[limit.job].name),
         report::Cell(text(limit.before), limit.after ? report::Tone::plain : tone),
         text(limit.most()),
         limit.after ? report::Cell(text(*limit.after), tone) : report::Cell("-"), limit.flag()});
  }
  return table;
}

report::Section settings_to_copy(const Tuning& tuning) {
  using report::Code;
  using report::Paragraph;
  report::Section section{"Settings to copy", {Code{"weft", set_flags(tuning.changes) + '\n'}}};
  const auto [nvue, sonic, mlx5] = device_settings(tuning.space, tuning.values);
  if (!nvue.empty()) {
    // Its long lines need the page's whole width, which the paragraphs around them give.
    section.add(page_only(Paragraph{fmt::format(
        "For every switch, taking priority {0} to be traffic class {0}:", tuning.space.priority)}));
    section.add(
        Code{R"(Cumulus Linux 5.15 and later (NVUE); up to 5.14, "enabled" is "enable")", nvue});
    section.add(
        page_only(Paragraph{"The devices' blocks have every value that was searched, changed or "
                            "not. Try them on a part of the fabric first."}));
  }
  if (!sonic.empty()) section.add(Code{"SONiC, for config load", sonic});
  if (!mlx5.empty()) {
    section.add(Code{"mlx5, on every host, with DEV as the interface's name", mlx5});
  }
  return section;
}

report::Chart search_chart(const Tuning& tuning) {
  std::vector<report::Curve> curves = {{"Within the limits"}, {"Past a limit"}};
  double number = 0;
  for (const Merit& trial : tuning.trials) {
    report::Curve& curve = curves[trial.excess > 0 ? 1 : 0];
    curve.x.push_back(++number);
    curve.y.push_back(trial.time_us);
  }
  std::erase_if(curves, [](const report::Curve& curve) { return curve.x.empty(); });
  return {
      .kind = report::Chart::Kind::scatter,
      .title = "The search",
      .x = {"Trial"},
      .y = {.label = "Job time", .unit = "us", .min = tuning.before.ideal_us * 0.9},
      .curves = curves,
      .y_marks = {{"untuned", tuning.untuned_us}, {"ideal", tuning.before.ideal_us}},
      .note = "Each point is one set of values. Those at twice the untuned time were given up."};
}

report::Chart confirmation_chart(const Tuning& tuning) {
  report::Chart chart{.kind = report::Chart::Kind::bars,
                      .title = "The winner on fresh seeds",
                      .y = {"Job time", "us"},
                      .curves = {{"Before", {}, times_us(tuning.fresh_before)},
                                 {"After", {}, times_us(tuning.fresh_after)}},
                      .note = "The search never saw these seeds."};
  for (const JobFigures& run : tuning.fresh_before) {
    chart.categories.push_back(fmt::format("seed {}", run.seed));
  }
  return chart;
}

report::Table searched_table(const Tuning& tuning) {
  report::Table table{{"Setting", "Untuned", "From", "To"}, {}, "What was searched"};
  for (const Knob& knob : tuning.space.knobs) {
    if (!knob.range) continue;
    table.rows.push_back(
        {knob.path, knob.current.text(), knob.value_at(0).text(), knob.value_at(1).text()});
  }
  return table;
}

}  // namespace

report::Document tune_document(const Tuning& tuning) {
  report::Document document{.command = "tune",
                            .title = tuning.scenario->name,
                            .subtitle = tuning_subtitle(tuning),
                            .verdict = tuning_verdict(tuning),
                            .frame = report::Document::Frame::verdict_first};
  if (tuning.trials.empty()) return document;
  std::vector<report::Section>& sections = document.sections;
  sections.push_back({"Limits", {limits_table(tuning)}});
  if (has_improved(tuning)) {
    sections.push_back({"What changes", {changed_settings_table(tuning), effects_table(tuning)}});
    sections.push_back(settings_to_copy(tuning));
  }
  sections.push_back({"Evidence", {search_chart(tuning)}});
  if (!tuning.fresh_before.empty()) sections.back().add(confirmation_chart(tuning));
  sections.back().add(page_only(searched_table(tuning)));
  return document;
}

}  // namespace weft
