#include "report/run_report.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "report/causes.hpp"
#include "report/html/sections.hpp"
#include "report/html/time_charts.hpp"
#include "report/job_figures_report.hpp"
#include "report/summary.hpp"
#include "results/cuts.hpp"

namespace weft::report {
namespace {

constexpr std::size_t kMostMarks = 30;
constexpr std::size_t kMostSenderGroups = 8;

Cuts cuts_of(const Results& results) {
  Cuts cuts;
  if (results.extrapolation) cuts.stretches = results.extrapolation->stretches;
  return cuts;
}

/// Has every time axis, and the map, tell the whole run's time.
void skip_stretches(Document& document, const Cuts& cuts) {
  std::vector<Skip> skips;
  skips.reserve(cuts.stretches.size());
  for (const Extrapolation::Stretch& stretch : cuts.stretches) {
    skips.push_back({in_us(cuts.compressed(stretch.start)), in_us(stretch.length)});
  }
  for (Section& section : document.sections) {
    for (Block& block : section.blocks) {
      if (auto* map = std::get_if<FabricMap>(&block.content)) map->skips = skips;
      auto* chart = std::get_if<Chart>(&block.content);
      if (chart != nullptr && chart->x.label == "Time") chart->x.skips = skips;
    }
  }
}

/// The run knows its straggler from a second run without faults. Telemetry may not show it, since
/// the ranks of a collective end together, and the page must not then deny it.
Diagnosis with_straggler(Diagnosis diagnosis, const Graph& graph, const JobResult& job) {
  if (!job.straggler || diagnosis.answers.empty()) return diagnosis;
  Answer& ranks = diagnosis.answers.front();
  if (ranks.kind != Answer::Kind::seen) {
    ranks.text = "The ranks' own records cannot show it, as all wait for the slowest.";
  }
  ranks.text +=
      fmt::format(" A second run, without the faults, shows that {} held up the rest of {}.",
                  graph.name(job.straggler->host), job.name);
  return diagnosis;
}

/// The diagnosis asks for a real fabric's counters, which is of no help after a run of flows.
Diagnosis with_engine(Diagnosis diagnosis, const Results& results) {
  if (results.has_packets() || results.zoom) return diagnosis;
  for (Answer& answer : diagnosis.answers) {
    if (answer.kind == Answer::Kind::no_data && &answer != &diagnosis.answers.front()) {
      answer.text = "Cannot tell: only packets show that, so set zoom.";
    }
  }
  return diagnosis;
}

std::vector<Mark> fault_marks(const Scenario& scenario, const Results& results) {
  std::vector<Mark> marks;
  for (const Fault& fault : scenario.faults) {
    Mark& mark = marks.emplace_back(Mark{fault.description, in_us(fault.at)});
    if (fault.until != kNever) mark.until = in_us(fault.until);
  }
  const Graph& graph = scenario.graph;
  const Cuts cuts = cuts_of(results);  // the charts are laid out by what was simulated
  for (const DrainResult& drain : results.drains) {
    const Link& link = graph.links()[drain.link];
    if (!drain.drained) continue;
    marks.push_back(
        {fmt::format("link [{}, {}] is drained", graph.name(link.a), graph.name(link.b)),
         in_us(cuts.compressed(drain.at))});
  }
  marks.resize(std::min(marks.size(), kMostMarks));
  return marks;
}

std::string extrapolation_text(const Extrapolation& record) {
  return fmt::format("Extrapolated: {}.{}", fmt::join(extrapolation_lines(record), "; "),
                     record.stretches.empty()
                         ? ""
                         : " Charts over time skip the extrapolated stretches, at the grey bars.");
}

std::vector<Senders> senders_by_job(const Graph& graph, const Results& results) {
  std::vector<Senders> groups;
  for (const JobResult& job : results.jobs) {
    if (groups.size() == kMostSenderGroups) break;
    Senders& group = groups.emplace_back(Senders{job.name, {}});
    std::vector<bool> seen(graph.hosts());
    for (const FlowResult& flow : job.flows) {
      if (!seen[flow.record.src]) group.hosts.push_back(flow.record.src);
      seen[flow.record.src] = true;
    }
  }
  return groups;
}

Section rank_section(const Scenario& scenario, const Results& results,
                     const std::vector<Mark>& marks) {
  const JobId id = leading_job(results);
  const JobResult& job = results.jobs[id];
  std::optional<DeviceIndex> straggler;
  if (job.straggler) straggler = job.straggler->host;
  std::optional<Chart> timeline;
  if (results.telemetry) timeline = collective_timeline(*results.telemetry, job.name, straggler);
  if (!timeline) timeline = flow_timeline(scenario.graph, job);
  Section section{"Ranks"};
  if (timeline) {
    timeline->x_marks = marks;
    section.add(std::move(*timeline));
  }
  if (auto budgets = rank_budgets(scenario.graph, scenario.jobs[id], job)) {
    section.add(std::move(*budgets));
  }
  return section;
}

}  // namespace

Diagnosis diagnose_run(const Results& results) {
  return diagnose(results.telemetry.value(),
                  [cuts = cuts_of(results)](Time time) { return cuts.expanded(time); });
}

Document run_document(const Scenario& scenario, const Results& results,
                      const Diagnosis& diagnosis) {
  Document document = run_summary(scenario, results);
  document.partial = results.interrupted;
  document.verdict = run_verdict(scenario, results, diagnosis);
  if (results.extrapolation) {
    document.verdict.paragraphs.push_back(extrapolation_text(*results.extrapolation));
  }
  if (!results.has_packets()) {
    document.verdict.paragraphs.push_back(fmt::format(
        "Engine: {}. {}", engine_text(results.engine),
        results.zoom ? fmt::format("The map, the charts over time and the diagnosis cover the {} "
                                   "from {}, which also ran as packets.",
                                   rounded(results.zoom->length), rounded(results.zoom->at))
                     : "Flows show loads, but no queues, marks or losses; set zoom to see those."));
  }
  const std::vector<Mark> marks = fault_marks(scenario, results);
  const Diagnosis told = with_straggler(with_engine(diagnosis, results), scenario.graph,
                                        results.jobs[leading_job(results)]);
  const Telemetry none;
  const Telemetry& telemetry = results.telemetry ? *results.telemetry : none;
  const TimeCharts charts(telemetry, marks);
  document.sections.insert(
      document.sections.begin(),
      {training_section(scenario, results), inference_section(results),
       fabric_section(telemetry, diagnosis, marks), diagnosis_section(told, true),
       charts.traffic(senders_by_job(scenario.graph, results)), probe_section(results, marks),
       rank_section(scenario, results, marks), flow_section(results), charts.link_health(),
       port_section(telemetry)});
  skip_stretches(document, cuts_of(results));
  return document;
}

}  // namespace weft::report
