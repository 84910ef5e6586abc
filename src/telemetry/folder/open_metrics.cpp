#include "telemetry/folder/open_metrics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/text_out.hpp"
#include "telemetry/readings.hpp"

namespace weft {
namespace {

std::string label(const char* name, std::string_view value) {
  std::string text = fmt::format("{}=\"", name);
  for (const char letter : value) {
    if (letter == '"' || letter == '\\' || letter == '\n') text += '\\';
    text += letter == '\n' ? 'n' : letter;
  }
  return text + '"';
}

std::string port_labels(const Telemetry& telemetry, PortIndex index) {
  const DevicePort& port = telemetry.ports[index];
  std::string text =
      '{' + label("node", telemetry.devices[port.device].name) + ',' + label("port", port.name);
  if (port.peer) {
    text += ',' + label("peer", telemetry.devices[telemetry.ports[*port.peer].device].name);
  }
  if (const auto plane = plane_of(telemetry, index)) {
    text += ',' + label("plane", std::to_string(*plane));
  }
  return text + "} ";
}

void write_collective_times(TextOut& out, const Telemetry& telemetry, const MetricsClock& clock) {
  if (telemetry.collectives.empty()) return;
  out.put(
      "# TYPE weft_collective_seconds gauge\n"
      "# HELP weft_collective_seconds How long a rank's last collective took, not stretched\n");
  std::map<std::string, std::map<std::int64_t, Time>> ranks;
  for (const CollectiveRecord& record : telemetry.collectives) {
    const std::string labels = fmt::format(
        "{},{},{},{}", label("communicator", telemetry.communicators[record.communicator].name),
        label("operation", record.operation), label("rank", std::to_string(record.rank)),
        label("node", telemetry.devices[record.host].name));
    ranks[labels][clock.ms_at(record.end)] = record.end - record.start;
  }
  for (const auto& [labels, times] : ranks) {
    for (const auto& [ms, taken] : times) {
      out.put("weft_collective_seconds{", labels, "} ", decimal_text(taken.count(), 12), ' ',
              decimal_text(ms, 3), '\n');
    }
  }
}

}  // namespace

std::int64_t MetricsClock::ms_at(Time time) const {
  return start_ms + std::llround(time / 1_ms * stretch);
}

void write_open_metrics(std::ostream& stream, const Telemetry& telemetry,
                        const MetricsClock& clock) {
  std::map<std::int64_t, std::size_t> kept;
  for (std::size_t i = 0; i < telemetry.times.size(); ++i) {
    kept[clock.ms_at(telemetry.times[i])] = i;
  }
  std::vector<std::pair<std::size_t, std::string>> stamps;
  stamps.reserve(kept.size());
  for (const auto& [ms, sample] : kept) {
    stamps.emplace_back(sample, ' ' + decimal_text(ms, 3) + '\n');
  }
  std::vector<std::string> labels(telemetry.ports.size());
  for (PortIndex port = 0; port < labels.size(); ++port) {
    labels[port] = port_labels(telemetry, port);
  }

  TextOut out(stream);
  for (const Metric metric : all_metrics()) {
    const Series& series = telemetry[metric];
    const bool is_state =
        series.covers_all && (metric == Metric::link_up || metric == Metric::speed);
    if (series.ports().empty() && !is_state) continue;
    const MetricInfo& about = info(metric);
    const bool is_counter = about.type == MetricInfo::Type::counter;
    out.put("# TYPE weft_", about.name, is_counter ? " counter" : " gauge", "\n# HELP weft_",
            about.name, ' ', about.help, '\n');
    for (PortIndex port = 0; port < labels.size(); ++port) {
      const auto row = series.of(port);
      if (row.empty() && !is_state) continue;
      const std::string name =
          fmt::format("weft_{}{}{}", about.name, is_counter ? "_total" : "", labels[port]);
      const std::int64_t resting = resting_value(metric, telemetry.ports[port]);
      for (const auto& [sample, stamp] : stamps) {
        out.put(name, row.empty() ? resting : row[sample], stamp);
      }
    }
  }
  write_collective_times(out, telemetry, clock);
  out.put("# EOF\n");
}

}  // namespace weft
