#include "report/diagnosis_report.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "core/tally.hpp"
#include "diagnosis/denials.hpp"
#include "report/causes.hpp"
#include "report/html/sections.hpp"
#include "report/html/time_charts.hpp"
#include "report/wording.hpp"
#include "settings/quantity_text.hpp"

namespace weft::report {
namespace {

/// The first finding's onset, and what the logs hold: each link's event once, not once an end.
std::vector<Mark> event_marks(const Telemetry& telemetry, const Diagnosis& diagnosis) {
  constexpr std::size_t kMostEvents = 30;
  std::vector<Mark> marks;
  if (!diagnosis.findings.empty() && diagnosis.findings[0].since > Time{}) {
    marks.push_back({"onset of finding 1", in_us(diagnosis.findings[0].since)});
  }
  std::set<std::tuple<Time, Event::What, PortIndex>> marked;
  for (const Event& event : telemetry.events) {
    if (event.what == Event::What::bgp_down || event.what == Event::What::bgp_up) continue;
    if (marks.size() == kMostEvents) break;
    std::string place = telemetry.devices[event.device].name;
    if (const auto peer = event.port ? telemetry.ports[*event.port].peer : std::nullopt) {
      if (!marked.emplace(event.at, event.what, std::min(*event.port, *peer)).second) continue;
      place = fmt::format("[{}, {}]", place, telemetry.devices[telemetry.ports[*peer].device].name);
    }
    std::string what = name_of(event.what);
    std::ranges::replace(what, '_', ' ');
    marks.push_back({fmt::format("{}: {}", place, what), in_us(event.at)});
  }
  return marks;
}

/// Hosts that only acknowledge would drag the band down to 0.
Senders sending_hosts(const Telemetry& telemetry) {
  std::vector<std::int64_t> sent(telemetry.devices.size());
  std::int64_t most = 0;
  for (const PortIndex port : telemetry[Metric::tx_bytes].ports()) {
    const DeviceIndex device = telemetry.ports[port].device;
    if (!telemetry.devices[device].is_host()) continue;
    sent[device] += rise(telemetry[Metric::tx_bytes].of(port));
    most = std::max(most, sent[device]);
  }
  Senders senders;
  for (DeviceIndex device = 0; device < sent.size(); ++device) {
    if (sent[device] > most / 50) senders.hosts.push_back(device);
  }
  return senders;
}

Verdict diagnosis_verdict(const Diagnosis& diagnosis) {
  const std::vector<Finding>& findings = diagnosis.findings;
  const auto open = std::ranges::count(diagnosis.answers, false, &Answer::known);
  Verdict verdict{open > 0 ? Tone::plain : Tone::good,
                  "The telemetry shows no cause of a slowdown"};
  if (!findings.empty()) {
    verdict = {tone_of(findings[0]), capitalised(phrase_of(findings[0])), {findings[0].advice}};
  }
  if (open > 0) {
    verdict.paragraphs.push_back(
        fmt::format("The telemetry cannot answer {} of the {} questions below.", open,
                    diagnosis.answers.size()));
  }
  verdict.figures.push_back({"Findings", with_commas(std::ssize(findings))});
  return verdict;
}

void add_record(Document& document, const Telemetry& telemetry, const Diagnosis& diagnosis,
                bool timed) {
  const std::vector<Mark> marks = event_marks(telemetry, diagnosis);
  const TimeCharts charts(telemetry, marks, timed);
  document.sections.push_back(fabric_section(telemetry, diagnosis, marks, timed));
  document.sections.push_back(charts.traffic({sending_hosts(telemetry)}));
  if (std::optional<Chart> timeline = collective_timeline(telemetry, "", std::nullopt)) {
    timeline->x_marks = marks;
    document.sections.push_back({"Ranks", {std::move(*timeline)}});
  }
  document.sections.push_back(charts.link_health());
  document.sections.push_back(port_section(telemetry));
}

/// Without cabling a finding gives a device and its port, which must not read as a link's two ends.
void join_port_names(const Telemetry& telemetry, Diagnosis& diagnosis) {
  for (PortIndex port = 0; port < telemetry.ports.size(); ++port) {
    const DevicePort& end = telemetry.ports[port];
    if (end.peer) continue;
    const std::vector<std::string> place = {telemetry.devices[end.device].name, end.name};
    for (Finding& finding : diagnosis.findings) {
      if (finding.where == place) finding.where = {port_name(telemetry, port)};
    }
  }
}

/// Parts after the first were read once, and the first one's times may be unknown.
void add_page_parts(Document& document, const Collected& collected, Diagnosis diagnosis) {
  for (const Telemetry& part : collected.parts) join_port_names(part, diagnosis);
  document.verdict = diagnosis_verdict(diagnosis);
  const std::vector<Time>& times = collected.parts.front().times;
  const bool timed = collected.span.has_value();
  const bool onsets = timed && times.size() > 2;
  std::vector<Section>& sections = document.sections;
  sections.push_back(diagnosis_section(diagnosis, onsets));
  std::int64_t ports = 0;
  for (const Telemetry& part : collected.parts) {
    const std::size_t first = sections.size();
    add_record(document, part, diagnosis, timed);
    ports += std::ssize(part.ports);
    for (std::size_t i = first; i < sections.size() && &part != collected.parts.data(); ++i) {
      sections[i].title += ", read once";
    }
  }
  if (!collected.notes.empty()) {
    sections.push_back(
        {"Notes", {page_only(Verdict{.headline = "On what was read", .points = collected.notes})}});
  }
  std::vector<KeyFigure>& figures = document.verdict.figures;
  if (onsets && !diagnosis.findings.empty()) {
    figures.push_back({"Onset", rounded(diagnosis.findings[0].since)});
  }
  if (ports > 0) figures.push_back({"Ports read", with_commas(ports)});
  if (times.size() > 1) {
    figures.push_back(
        {"Samples", with_commas(std::ssize(times)),
         timed ? "over " + rounded(times.back() - times.front()) : "at unknown times"});
  } else if (ports > 0) {
    figures.push_back({"Samples", "1", "counts since they were last cleared"});
  }
}

/// By weft's own names for causes and places, which scripts and the manual use.
std::vector<Section> findings_for_text(const std::vector<Finding>& findings,
                                       const Collected& collected) {
  const bool is_simulated = collected.is_simulated;
  if (findings.empty() && !collected.unread.empty()) {
    return {{"",
             {Line{fmt::format("No findings in what was read, which leaves out {}.",
                               count_of(collected.unread.size(), "part"))}}}};
  }
  if (findings.empty()) {
    return {{"", {Line{is_simulated ? "No findings." : "No findings in what the data shows."}}}};
  }
  std::vector<Section> sections = {
      {"",
       {Line{count_of(findings.size(), "finding") +
             (findings.size() > 1 ? ", the root cause first:" : ":")}}}};
  for (std::size_t i = 0; i < std::min(findings.size(), kMostFindingsShown); ++i) {
    const auto& [cause, where, since, evidence, advice] = findings[i];
    Section& section = sections.emplace_back();
    section.add(
        Paragraph{fmt::format("{} at [{}]{}", cause, fmt::join(where, ", "),
                              is_simulated || since > Time{} ? ", since " + rounded(since) : ""),
                  fmt::format("{:2}. ", i + 1)});
    for (const std::string& sign : evidence) section.add(Paragraph{sign, "    - "});
    section.add(Paragraph{advice, "    "});
  }
  if (findings.size() > kMostFindingsShown) {
    sections.push_back(
        {"",
         {Line{fmt::format("--json lists the other {}.", findings.size() - kMostFindingsShown)}}});
  }
  return sections;
}

void add_text_parts(Document& document, const Collected& collected, const Diagnosis& diagnosis) {
  Section sources;
  if (collected.is_simulated) {
    const Telemetry& record = collected.parts.front();
    sources.add(Line{fmt::format("{}, {} over {}", count_of(record.ports.size(), "port"),
                                 count_of(record.times.size(), "sample"),
                                 rounded(collected.span.value_or(Time{})))});
  }
  for (const std::string& note : collected.notes) sources.add(Paragraph{note + '.'});
  Section answers;
  for (const Answer& answer : diagnosis.answers) {
    answers.add(Line{answer.question});
    answers.add(Paragraph{answer.text, "    "});
  }
  document.sections = findings_for_text(diagnosis.findings, collected);
  document.sections.insert(document.sections.begin(), {sources, answers});
  for (Section& section : document.sections) section.show_only_in(Medium::text);
}

}  // namespace

Document diagnosis_document(const Collected& collected, const Diagnosis& diagnosis, Medium medium) {
  Document document{.command = "diagnose",
                    .title = "Diagnosis",
                    .subtitle = "From the telemetry alone",
                    .frame = Document::Frame::none};
  add_text_parts(document, collected, diagnosis);
  if (medium != Medium::text) add_page_parts(document, collected, diagnosis);
  return document;
}

}  // namespace weft::report

namespace weft {

Diagnosis diagnose(const Collected& collected) {
  Diagnosis all = diagnose(collected.parts.front());
  for (std::size_t part = 1; part < collected.parts.size(); ++part) {
    Diagnosis more = diagnose(collected.parts[part]);
    for (std::size_t i = 0; i < all.answers.size(); ++i) {
      if (more.answers[i].kind > all.answers[i].kind) all.answers[i] = more.answers[i];
    }
    std::ranges::move(more.findings, std::back_inserter(all.findings));
  }
  withhold_denials(all.answers, collected.unread);
  if (collected.is_simulated || collected.span || !collected.parts.front().collectives.empty()) {
    return all;
  }
  for (Finding& finding : all.findings) finding.since = {};
  return all;
}

}  // namespace weft
