// The text, the page and the JSON of `weft replay --baseline`.
#include <algorithm>
#include <span>

#include "core/tally.hpp"
#include "studies/replay/baseline.hpp"
#include "studies/replay/replay_report.hpp"
#include "studies/report_parts.hpp"

namespace weft {
namespace {

ReplayVerdict worst_of(const BaselineComparison& comparison) {
  return std::ranges::max_element(comparison.runs, {}, &ComparedRun::verdict)->verdict;
}

std::string compared_title(const ComparedRun& run) {
  return fmt::format("{}{}{}",
                     run.logged.collective.empty() ? "unnamed test" : run.logged.collective,
                     run.servers.empty() ? "" : " on ", some_of(run.servers, 3));
}

std::string suspicion(const SharedPart& part) {
  const std::string runs = count_of(part.slow_runs, "slow run");
  if (part.names.size() == 1) {
    return fmt::format("The {} {} explains {}, and no healthy run of the same test clears it.",
                       part.kind, part.names[0], runs);
  }
  return fmt::format("Any {} of {} would explain {}. Test each with another partner.", part.kind,
                     some_of(part.names, 8), runs);
}

report::Section compared_section(const ComparedRun& run) {
  report::Section section{compared_title(run), {text_only(report::Line{compared_title(run)})}};
  report::Table table{{"Size", "Measured GB/s", "Baseline GB/s", "Share"}};
  report::Curve measured{"Measured"};
  report::Curve baseline{"Baseline"};
  for (const ComparedRun::Row& row : run.rows) {
    table.rows.push_back({nominal_size(row.size), fmt::format("{:.2f}", row.busbw_gbytes),
                          fmt::format("{:.2f}", row.baseline_gbytes),
                          fmt::format("{:.1f}%", 100 * row.share)});
    measured.x.push_back(row.size.real());
    measured.y.push_back(row.busbw_gbytes);
    baseline.y.push_back(row.baseline_gbytes);
  }
  baseline.x = measured.x;
  if (!run.rows.empty()) {
    section.add(report::Chart{.title = "Bus bandwidth",
                              .x = {"Size", "B", true},
                              .y = {"Bandwidth", "GB/s"},
                              .curves = {measured, baseline},
                              .wide = true});
    section.add(table);
  }
  section.add(report::Paragraph{fmt::format("{}: {}", verdict_name(run.verdict), run.reason)});
  return section;
}

/// Of many runs, only those that are not healthy get a line, the worst first.
report::Section summary_section(const std::vector<ComparedRun>& runs) {
  constexpr std::size_t kMostListed = 20;
  const auto healthy = std::ranges::count(runs, ReplayVerdict::healthy, &ComparedRun::verdict);
  report::Section section{
      "Runs",
      {report::Line{fmt::format("Healthy: {} of {}.", healthy, count_of(runs.size(), "run"))}}};
  std::vector<const ComparedRun*> others;
  for (const ComparedRun& run : runs) {
    if (run.verdict != ReplayVerdict::healthy) others.push_back(&run);
  }
  std::ranges::stable_sort(others, std::greater(), &ComparedRun::verdict);
  for (const ComparedRun* run : std::span(others).first(std::min(others.size(), kMostListed))) {
    section.add(report::Paragraph{
        fmt::format("{}, {}: {}", compared_title(*run), verdict_name(run->verdict), run->reason),
        "  "});
  }
  if (others.size() > kMostListed) {
    section.add(report::Paragraph{
        fmt::format("The JSON lists {} more.", others.size() - kMostListed), "  "});
  }
  return section;
}

}  // namespace

report::Document baseline_document(const std::string& name, const BaselineComparison& comparison) {
  constexpr std::size_t kMostInFull = 4;
  const std::vector<ComparedRun>& runs = comparison.runs;
  const std::string verdict = verdict_name(worst_of(comparison));
  report::Document document{.command = "replay",
                            .title = name,
                            .subtitle = count_of(runs.size(), "run") + " against a baseline",
                            .verdict = {tone_of(worst_of(comparison)), "Verdict: " + verdict},
                            .frame = report::Document::Frame::none};
  if (runs.size() > kMostInFull) {
    document.sections.push_back(summary_section(runs));
  } else {
    std::ranges::transform(runs, std::back_inserter(document.sections), compared_section);
  }
  std::vector<std::string>& remarks = document.verdict.paragraphs;
  std::ranges::transform(comparison.suspects, std::back_inserter(remarks), suspicion);
  remarks.insert(remarks.end(), comparison.notes.begin(), comparison.notes.end());
  report::Section& end = document.sections.emplace_back();
  for (const std::string& remark : remarks) end.add(text_only(report::Paragraph{remark}));
  end.add(text_only(report::Paragraph{"verdict: " + verdict}));
  return document;
}

Json baseline_json(const std::string& name, const BaselineComparison& comparison) {
  Json document = document_head("replay", name);
  document["verdict"] = verdict_name(worst_of(comparison));
  document["notes"] = comparison.notes;
  for (const char* list : {"suspects", "runs", "rows"}) document[list] = Json::array();
  for (const SharedPart& part : comparison.suspects) {
    document["suspects"].push_back(
        {{"kind", part.kind}, {"names", part.names}, {"slow_runs", part.slow_runs}});
  }
  for (const ComparedRun& run : comparison.runs) {
    for (const ComparedRun::Row& row : run.rows) {
      document["rows"].push_back({{"run", document["runs"].size()},
                                  {"collective", run.logged.collective},
                                  {"size", row.size.count()},
                                  {"measured_GBps", row.busbw_gbytes},
                                  {"baseline_GBps", row.baseline_gbytes},
                                  {"share", row.share}});
    }
    document["runs"].push_back({{"collective", run.logged.collective},
                                {"at", run.logged.where.text()},
                                {"ranks", run.logged.ranks.size()},
                                {"servers", run.servers.size()},
                                {"server_names", run.servers},
                                {"verdict", verdict_name(run.verdict)},
                                {"share", or_null(run.share)},
                                {"reason", run.reason}});
  }
  return document;
}

}  // namespace weft
