#include "studies/replay/replay_report.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/tally.hpp"
#include "report/wording.hpp"
#include "studies/report_parts.hpp"

namespace weft {
namespace {

ReplayVerdict worst_verdict(const std::vector<ReplayedRun>& runs) {
  return std::ranges::max_element(runs, {}, &ReplayedRun::verdict)->verdict;
}

std::string test_name(const ReplayedRun& run) {
  return run.logged.collective.empty() ? "unnamed test" : run.logged.collective;
}

std::string run_title(const ReplayedRun& run) {
  return fmt::format("{}, {} on {}{}", test_name(run), count_of(run.ranks, "rank"),
                     count_of(run.servers, "server"),
                     run.logged.gpu.empty() ? "" : " (" + run.logged.gpu + ')');
}

std::string overall_verdict(const std::vector<ReplayedRun>& runs) {
  if (worst_verdict(runs) == ReplayVerdict::healthy) return "healthy";
  std::vector<std::string> verdicts;
  for (const ReplayedRun& run : runs) {
    const bool is_short = run.verdict == ReplayVerdict::short_of_it;
    verdicts.push_back(fmt::format("{} {}{}", test_name(run),
                                   is_short ? fmt::format("{:.0f}% ", 100 * (1 - *run.share)) : "",
                                   verdict_name(run.verdict)));
  }
  return fmt::to_string(fmt::join(verdicts, ", "));
}

report::Table rows_table(const ReplayedRun& run) {
  report::Table table{
      {"Size", "Measured GB/s", "Simulated GB/s", "Share", "Measured us", "Simulated us"}};
  for (const ReplayedRow& row : run.rows) {
    const auto if_finished = [&row](const std::string& figure) {
      return row.time_us > 0 ? figure : "-";
    };
    table.rows.push_back({nominal_size(row.measured.size),
                          fmt::format("{:.2f}", row.measured.busbw_gbytes),
                          if_finished(fmt::format("{:.2f}", row.busbw_gbytes)),
                          if_finished(fmt::format("{:.1f}%", 100 * row.share())),
                          fmt::format("{:.1f}", row.measured.time_us),
                          if_finished(fmt::format("{:.1f}", row.time_us))});
  }
  return table;
}

std::string skipped_text(const ReplayedRun& run) {
  const auto [least, most] = std::ranges::minmax(run.skipped, {}, &NcclRun::Row::size);
  return fmt::format("skipped {}{} {}; raise --max-size to simulate more",
                     count_of(run.skipped.size(), "row"),
                     least.size == most.size ? " of" : " from " + nominal_size(least.size) + " to",
                     nominal_size(most.size));
}

report::Chart bandwidth_chart(const ReplayedRun& run) {
  report::Curve measured{"Measured"};
  for (const NcclRun::Row& row : run.logged.rows) {
    if (row.size == 0_B) continue;
    measured.x.push_back(row.size.real());
    measured.y.push_back(row.busbw_gbytes);
  }
  report::Curve simulated{"Simulated"};
  for (const ReplayedRow& row : run.rows) {
    if (row.time_us == 0) continue;
    simulated.x.push_back(row.measured.size.real());
    simulated.y.push_back(row.busbw_gbytes);
  }
  return {.title = "Bus bandwidth",
          .x = {"Size", "B", true},
          .y = {"Bandwidth", "GB/s"},
          .curves = {measured, simulated},
          .wide = true};
}

Json run_json(const ReplayedRun& run) {
  Json skipped = Json::array();
  for (const NcclRun::Row& row : run.skipped) {
    skipped.push_back({{"size", row.size.count()}, {"measured_GBps", row.busbw_gbytes}});
  }
  return {{"collective", run.logged.collective},
          {"at", run.logged.where.text()},
          {"ranks", run.ranks},
          {"servers", run.servers},
          {"verdict", verdict_name(run.verdict)},
          {"share", or_null(run.share)},
          {"reason", run.reason},
          {"ceilings", run.ceilings},
          {"notes", run.notes},
          {"skipped", skipped}};
}

}  // namespace

const char* verdict_name(ReplayVerdict verdict) {
  constexpr std::array kNames = {"healthy", "faster", "inconclusive", "short", "failed"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

report::Tone tone_of(ReplayVerdict verdict) {
  if (verdict == ReplayVerdict::healthy) return report::Tone::good;
  return verdict >= ReplayVerdict::short_of_it ? report::Tone::bad : report::Tone::warning;
}

report::Document replay_document(const std::string& name, const std::vector<ReplayedRun>& runs) {
  using report::Paragraph;
  report::Document document{
      .command = "replay",
      .title = name,
      .subtitle = count_of(runs.size(), "run") + " of nccl-tests",
      .verdict = {tone_of(worst_verdict(runs)), "Verdict: " + overall_verdict(runs)},
      .frame = report::Document::Frame::none};
  std::set<std::string> said;
  for (const ReplayedRun& run : runs) {
    const std::string verdict = fmt::format("{}: {}", verdict_name(run.verdict), run.reason);
    report::Section section{run_title(run),
                            {text_only(report::Line{run_title(run)}),
                             page_only(report::Verdict{tone_of(run.verdict), verdict, run.notes})}};
    for (const std::string& note : run.notes) {
      if (said.insert(note).second) section.add(text_only(Paragraph{note}));
    }
    if (!run.rows.empty()) {
      section.add(bandwidth_chart(run));
      section.add(rows_table(run));
    }
    if (!run.skipped.empty()) section.add(Paragraph{skipped_text(run)});
    section.add(text_only(Paragraph{verdict}));
    document.sections.push_back(std::move(section));
  }
  document.sections.push_back({"", {text_only(Paragraph{"verdict: " + overall_verdict(runs)})}});
  return document;
}

Json replay_json(const std::string& name, const std::vector<ReplayedRun>& runs) {
  Json document = document_head("replay", name);
  document["verdict"] = verdict_name(worst_verdict(runs));
  document["runs"] = Json::array();
  document["rows"] = Json::array();
  for (const ReplayedRun& run : runs) {
    for (const ReplayedRow& row : run.rows) {
      const auto if_finished = [&row](double figure) {
        return row.time_us > 0 ? Json(figure) : Json();
      };
      document["rows"].push_back(
          {{"run", document["runs"].size()},
           {"collective", run.logged.collective},
           {"ranks", run.ranks},
           {"size", row.measured.size.count()},
           {"measured_GBps", row.measured.busbw_gbytes},
           {"simulated_GBps", if_finished(row.busbw_gbytes)},
           {"measured_us", row.measured.time_us},
           {"simulated_us", if_finished(row.time_us)},
           {"share", if_finished(row.share())},
           {"engine", row.time_us > 0 ? Json(name_of(row.engine.kind)) : Json()}});
    }
    document["runs"].push_back(run_json(run));
  }
  return document;
}

}  // namespace weft
