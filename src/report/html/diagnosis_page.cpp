#include <fmt/format.h>

#include <algorithm>

#include "core/quantity_text.hpp"
#include "core/spelling.hpp"
#include "report/html/causes.hpp"
#include "report/html/fabric_map.hpp"
#include "report/html/pages.hpp"
#include "report/html/port_table.hpp"
#include "report/html/rank_charts.hpp"
#include "report/html/time_charts.hpp"

namespace weft::html {
namespace {

/// The first finding's onset, and what the logs hold: each link's event once, not once an end.
std::vector<Mark> event_marks(const Telemetry& telemetry, const Diagnosis& diagnosis) {
  constexpr std::size_t kMostEvents = 30;
  std::vector<Mark> marks;
  if (!diagnosis.findings.empty() && diagnosis.findings[0].since > Time{}) {
    marks.push_back({"onset of finding 1", in_us(diagnosis.findings[0].since)});
  }
  const Event* previous = nullptr;
  for (const Event& event : telemetry.events) {
    if (event.what == Event::What::bgp_down || event.what == Event::What::bgp_up) continue;
    const bool repeats = previous != nullptr && previous->at == event.at;
    previous = &event;
    if (repeats || marks.size() == kMostEvents) continue;
    std::string what = name_of(event.what);
    std::ranges::replace(what, '_', ' ');
    marks.push_back(
        {fmt::format("{}: {}", telemetry.devices[event.device].name, what), in_us(event.at)});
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
    verdict = {findings[0].cause == "degrading-link" ? Tone::warning : Tone::bad,
               headline_of(findings[0]),
               {findings[0].advice}};
  }
  if (open > 0) {
    verdict.paragraphs.push_back(
        fmt::format("The telemetry cannot answer {} of the {} questions below.", open,
                    diagnosis.answers.size()));
  }
  verdict.figures.push_back({"Findings", with_commas(std::ssize(findings))});
  return verdict;
}

void add_record(Page& page, const Telemetry& telemetry, const Diagnosis& diagnosis, bool timed) {
  const std::vector<Mark> marks = event_marks(telemetry, diagnosis);
  const TimeCharts charts(telemetry, marks, timed);
  page.sections.push_back(fabric_section(telemetry, diagnosis, marks, timed));
  page.sections.push_back(charts.traffic({sending_hosts(telemetry)}));
  if (std::optional<Chart> timeline = collective_timeline(telemetry, "", std::nullopt)) {
    timeline->x_marks = marks;
    page.sections.push_back({"Ranks", {std::move(*timeline)}});
  }
  page.sections.push_back(charts.link_health());
  page.sections.push_back(port_section(telemetry));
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

/// Parts after the first were read once. `timed` says whether the first one's times are known.
Page diagnosis_page(std::span<const Telemetry> parts, Diagnosis diagnosis, bool timed) {
  for (const Telemetry& part : parts) join_port_names(part, diagnosis);
  Page page{.command = "diagnose",
            .title = "Diagnosis",
            .subtitle = "From the telemetry alone",
            .verdict = diagnosis_verdict(diagnosis)};
  if (parts.empty()) return page;
  const std::vector<Time>& times = parts[0].times;
  const bool onsets = timed && times.size() > 2;
  page.sections.push_back(diagnosis_section(diagnosis, onsets));
  std::int64_t ports = 0;
  for (const Telemetry& part : parts) {
    const std::size_t first = page.sections.size();
    add_record(page, part, diagnosis, timed);
    ports += std::ssize(part.ports);
    for (std::size_t i = first; i < page.sections.size() && &part != parts.data(); ++i) {
      page.sections[i].title += ", read once";
    }
  }
  std::vector<Figure>& figures = page.verdict.figures;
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
  return page;
}

}  // namespace
}  // namespace weft::html

namespace weft {

void write_diagnosis_page(std::ostream& out, const Collected& collected,
                          const Diagnosis& diagnosis) {
  html::Page page = html::diagnosis_page(collected.parts, diagnosis, collected.span.has_value());
  if (!collected.notes.empty()) {
    page.sections.push_back(
        {"Notes", {html::Verdict{.headline = "On what was read", .points = collected.notes}}});
  }
  html::write_page(out, page);
}

}  // namespace weft
