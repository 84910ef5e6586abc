// The JSON of `weft diagnose`.
#include <algorithm>

#include "io/json.hpp"
#include "report/diagnosis_report.hpp"
#include "telemetry/folder/folder.hpp"
#include "telemetry/readings.hpp"

namespace weft {
namespace {

/// The histogram would double the document, and is in the telemetry.
Json simulated_ports(const Telemetry& telemetry) {
  Json ports = Json::array();
  for (PortIndex index = 0; index < telemetry.ports.size(); ++index) {
    const DevicePort& port = telemetry.ports[index];
    Json entry = {{"node", telemetry.devices[port.device].name}, {"port", port.name}};
    if (port.peer) entry["peer"] = telemetry.devices[telemetry.ports[*port.peer].device].name;
    for (const Metric metric : all_metrics()) {
      if (metric >= Metric::first_fec_bin || !is_known(telemetry, metric, index)) continue;
      const auto row = telemetry[metric].of(index);
      if (row.empty()) {
        entry[info(metric).name] = resting_value(metric, port);
      } else {
        entry[info(metric).name] =
            info(metric).type == MetricInfo::Type::watermark ? std::ranges::max(row) : row.back();
      }
    }
    ports.push_back(std::move(entry));
  }
  return ports;
}

Json real_port(const PortTotals& port) {
  Json entry = {{"node", port.node}, {"port", port.port}};
  Json more = Json::object();
  for (const PortTotals::Total& total : port.totals) {
    const char* name = info(total.metric).name;
    entry[name] = total.saturated ? Json() : Json(total.last);
    if (total.saturated) more["saturated"].push_back(name);
    if (!total.rise) continue;
    more["rise"][name] = *total.rise;
    if (total.seconds > 0) {
      more["per_second"][name] = static_cast<double>(*total.rise) / total.seconds;
    }
  }
  entry.update(more);
  return entry;
}

}  // namespace

std::string diagnosis_json(const Collected& collected, const Diagnosis& diagnosis) {
  Json document = {{"format", kTelemetryFormat}, {"findings", Json::array()},
                   {"answers", Json::array()},   {"notes", collected.notes},
                   {"span_us", nullptr},         {"ports", Json::array()}};
  for (const Finding& finding : diagnosis.findings) {
    document["findings"].push_back({{"cause", finding.cause},
                                    {"where", finding.where},
                                    {"since_us", in_us(finding.since)},
                                    {"evidence", finding.evidence},
                                    {"advice", finding.advice}});
  }
  for (const Answer& answer : diagnosis.answers) {
    document["answers"].push_back(
        {{"question", answer.question}, {"answer", answer.text}, {"known", answer.known()}});
  }
  document["unread"] = Json::array();
  for (const UnreadPart& part : collected.unread) {
    document["unread"].push_back({{"at", part.place}, {"what", part.what}});
  }
  if (collected.span) document["span_us"] = in_us(*collected.span);
  if (collected.is_simulated) document["ports"] = simulated_ports(collected.parts.front());
  for (const PortTotals& port : collected.ports) {
    document["ports"].push_back(real_port(port));
  }
  return dump(document);
}

}  // namespace weft
