#include "studies/lab/lab_report.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/tally.hpp"
#include "report/summary.hpp"
#include "report/wording.hpp"
#include "settings/quantity_text.hpp"
#include "studies/report_parts.hpp"

namespace weft {
namespace {

using LabVerdict = LabOutcome::Verdict;

std::string measured_text(Measurement::Unit unit, double value) {
  using enum Measurement::Unit;
  switch (unit) {
    case share:
      return fmt::format("{:.{}g}%", 100 * value, value < 9.99 ? 3 : 6);
    case ratio:
      return fmt::format("{:.2f}x", value);
    case gbps:
      return fmt::format("{:.1f} Gb/s", value);
    case gbytes:
      return fmt::format("{:.2f} GB/s", value);
    case us:
      return std::isinf(value) ? "never" : microseconds_text(value);
    case bytes:
      return rounded((1_B).scaled(value));
    case ber:
      return fmt::format("{:.1e}", value);
    case flag:
      return value != 0 ? "yes" : "no";
    default:
      return with_commas(static_cast<std::int64_t>(value));
  }
}

std::string limit_text(const Measurement& measurement) {
  if (measurement.at_least) {
    if (measurement.unit == Measurement::Unit::flag) return "required";
    return "at least " + measured_text(measurement.unit, *measurement.at_least);
  }
  if (!measurement.at_most) return "";
  if (*measurement.at_most == 0) return "must be 0";
  return "at most " + measured_text(measurement.unit, *measurement.at_most);
}

report::Cell verdict_cell(LabVerdict verdict) {
  constexpr std::array kWords = {"passed", "failed", "skipped"};
  constexpr std::array kTones = {report::Tone::good, report::Tone::bad, report::Tone::warning};
  const auto index = static_cast<std::size_t>(verdict);
  return {kWords.at(index), kTones.at(index)};
}

std::string value_text(const Measurement& measurement) {
  return measured_text(measurement.unit, measurement.value);
}

report::Paragraph indented(const std::string& text) { return {text, std::string(8, ' ')}; }

/// The measurements that have a limit, then the others.
void add_measurements(report::Section& section, const LabOutcome& test) {
  using enum report::Column::Align;
  report::Table checks{.columns = {{"Verdict", right, 6},
                                   {"Measured", left, 52},
                                   {"Value", right, 11, 0},
                                   {"Criterion", left, 0, 3}},
                       .header_in_text = false};
  report::Table others{{"Also measured", {"Value", right}}};
  std::vector<std::string> phrases;
  for (const Measurement& measurement : test.measurements) {
    const std::string value = value_text(measurement);
    if (measurement.has_limit()) {
      checks.rows.push_back({measurement.holds() ? report::Cell("ok", report::Tone::good)
                                                 : report::Cell("missed", report::Tone::bad),
                             measurement.label, value, limit_text(measurement)});
    } else {
      others.rows.push_back({measurement.label, value});
      phrases.push_back(measurement.label + ' ' + value);
    }
  }
  if (!checks.rows.empty()) section.add(checks);
  if (phrases.empty()) return;
  section.add(page_only(others));
  section.add(text_only(indented(fmt::format("Also measured: {}.", fmt::join(phrases, "; ")))));
}

/// The figure that decided it: the first that missed its limit, else the first that has one.
std::string deciding_text(const LabOutcome& test) {
  if (!test.reason.empty()) return test.reason;
  auto decider = std::ranges::find(test.measurements, false, &Measurement::holds);
  if (decider == test.measurements.end()) {
    decider = std::ranges::find_if(test.measurements, &Measurement::has_limit);
  }
  return fmt::format("{}: {} ({})", decider->label, value_text(*decider), limit_text(*decider));
}

std::string lab_subtitle(const FabricUnderTest& fabric) {
  const Scenario& scenario = fabric.scenario();
  const TestScope& scope = fabric.scope();
  std::string text = fmt::format("{}, on platform {}", fabric_text(scenario.graph),
                                 scenario.settings["platform"].text());
  if (scope.hosts() < scenario.graph.hosts()) {
    text += fmt::format("; {} hosts take part", scope.hosts());
  }
  if (scope.oversubscription() > 1) {
    text += fmt::format("; oversubscribed {:.3g} to 1", scope.oversubscription());
  }
  if (!scenario.faults.empty()) text += "; with the scenario's faults";
  return text;
}

report::Verdict lab_verdict(const LabReport& report) {
  const std::size_t passed = report.count(LabVerdict::passed);
  const std::size_t failed = report.count(LabVerdict::failed);
  const std::size_t skipped = report.count(LabVerdict::skipped);
  std::vector<std::string> failures;
  for (const LabOutcome& test : report.tests) {
    if (test.verdict == LabVerdict::failed) failures.push_back(test.name);
  }
  const std::string of_all = "of " + count_of(passed + failed, "test");
  report::Verdict verdict{report::Tone::good,
                          fmt::format("The fabric passes {} {}", passed, of_all)};
  if (failed > 0) {
    verdict = {report::Tone::bad, fmt::format("The fabric fails {} {}: {}", failed, of_all,
                                              fmt::join(failures, ", "))};
  } else if (!report.not_run.empty()) {
    verdict = {report::Tone::warning,
               fmt::format("The lab has no verdict, with {} of {} tests passed", passed,
                           report.tests.size() + report.not_run.size())};
  } else if (passed == 0) {
    return {report::Tone::warning, "None of these tests applies to this fabric"};
  }
  if (!report.not_run.empty()) {
    verdict.paragraphs.push_back(fmt::format("Not run: {}.", fmt::join(report.not_run, ", ")));
  }
  if (skipped > 0) {
    verdict.paragraphs.push_back(
        fmt::format("{} more {} not apply to it.", skipped, skipped == 1 ? "does" : "do"));
  }
  return verdict;
}

report::Chart lab_chart(const LabPlot& plot) {
  report::Chart chart{.kind = report::Chart::Kind::bars,
                      .title = plot.title,
                      .y = {plot.quantity, plot.unit},
                      .categories = plot.categories};
  if (plot.categories.empty()) {
    chart.kind = report::Chart::Kind::line;
    chart.x = {"Time", "us"};
  }
  for (const LabPlot::Row& row : plot.rows) {
    chart.curves.push_back({row.name, plot.times_us, row.values});
  }
  return chart;
}

report::Section lab_section(const LabOutcome& test) {
  constexpr std::array kSigns = {"PASS", "FAIL", "SKIP"};
  const char* sign = kSigns.at(static_cast<std::size_t>(test.verdict));
  const auto [word, tone] = verdict_cell(test.verdict);
  report::Section section{
      test.name,
      {text_only(report::Line{fmt::format("{:8}{}: {}", sign, test.name, test.question)}),
       page_only(report::Verdict{tone, capitalised(word) + ". " + test.question})}};
  if (!test.procedure.empty()) section.add(indented(test.procedure));
  add_measurements(section, test);
  if (!test.reason.empty()) section.add(indented(capitalised(test.reason) + '.'));
  for (const std::string& note : test.notes) section.add(indented(note));
  if (test.verdict == LabVerdict::failed) section.add(indented(test.advice));
  for (const LabPlot& plot : test.plots) section.add(lab_chart(plot));
  return section;
}

/// Every limit of a test, in words.
std::string criterion_text(const LabOutcome& test) {
  std::vector<std::string> limits = {"the traffic finishes"};
  for (const Measurement& measurement : test.measurements) {
    if (measurement.has_limit()) {
      limits.push_back(measurement.label + ": " + limit_text(measurement));
    }
  }
  return fmt::to_string(fmt::join(limits, "; "));
}

Json measured_json(const Measurement& measurement, double value) {
  using enum Measurement::Unit;
  if (measurement.unit == flag) return value != 0;
  if (measurement.unit == count || measurement.unit == bytes) {
    return static_cast<std::int64_t>(value);
  }
  return value;
}

Json lab_test_json(const LabOutcome& test) {
  using enum LabOutcome::Verdict;
  Json json = {{"name", test.name},
               {"passed", test.verdict == skipped ? Json() : Json(test.verdict == passed)},
               {"verdict", verdict_cell(test.verdict).text}};
  if (!test.reason.empty()) json["reason"] = test.reason;
  if (test.verdict == skipped) return json;
  json.update({{"procedure", test.procedure},
               {"criterion", criterion_text(test)},
               {"measured", Json::object()},
               {"checks", Json::array()},
               {"notes", test.notes}});
  for (const Measurement& measurement : test.measurements) {
    json["measured"][measurement.key] = measured_json(measurement, measurement.value);
    if (!measurement.has_limit()) continue;
    const double limit = measurement.at_least.value_or(measurement.at_most.value_or(0));
    json["checks"].push_back(
        {{"measured", measurement.key},
         {measurement.at_least ? "at_least" : "at_most", measured_json(measurement, limit)},
         {"passed", measurement.holds()}});
  }
  if (test.verdict == failed) json["advice"] = test.advice;
  return json;
}

}  // namespace

report::Document lab_document(const FabricUnderTest& fabric, const LabReport& report) {
  report::Document document{.command = "lab",
                            .title = fabric.scenario().name,
                            .subtitle = lab_subtitle(fabric),
                            .verdict = lab_verdict(report),
                            .frame = report::Document::Frame::none};
  report::Table overview{{"Test", "Verdict", "Question", "What decided it"}};
  for (const LabOutcome& test : report.tests) {
    overview.rows.push_back(
        {test.name, verdict_cell(test.verdict), test.question, deciding_text(test)});
  }
  // The subtitle is often too long for a line.
  const report::Paragraph heading{document.title + ": " + document.subtitle};
  document.sections = {{"Overview", {text_only(heading), page_only(overview)}}};
  for (const LabOutcome& test : report.tests) document.sections.push_back(lab_section(test));
  document.sections.push_back({"", {text_only(document.verdict)}});
  return document;
}

Json lab_json(const FabricUnderTest& fabric, const LabReport& report) {
  Json json = document_head("lab", fabric.scenario().name);
  json["passed"] = report.count(LabOutcome::Verdict::failed) == 0 && report.not_run.empty();
  if (!report.not_run.empty()) json["not_run"] = report.not_run;
  json["hosts"] = fabric.scope().groups;
  json["tests"] = Json::array();
  for (const LabOutcome& test : report.tests) json["tests"].push_back(lab_test_json(test));
  return json;
}

}  // namespace weft
