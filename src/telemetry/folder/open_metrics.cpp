#include "telemetry/folder/open_metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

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

using Stamps = std::vector<std::pair<std::size_t, std::string>>;

void write_family(TextOut& out, const char* name, const char* help) {
  out.put("# TYPE weft_", name, " gauge\n# HELP weft_", name, ' ', help, '\n');
}

/// Each set of labels has its place among them as its value, at every sample, so that any range of
/// time holds them.
void write_facts(TextOut& out, const char* name, const char* help,
                 const std::vector<std::string>& facts, const Stamps& stamps) {
  if (!facts.empty()) write_family(out, name, help);
  std::int64_t place = 0;
  for (const std::string& labels : facts) {
    ++place;
    for (const auto& stamp : stamps) out.put("weft_", name, '{', labels, "} ", place, stamp.second);
  }
}

std::string cabling_labels(const Telemetry& telemetry, const DevicePort& port) {
  const Device& device = telemetry.devices[port.device];
  std::string text =
      fmt::format(R"({},{},tier="{}",rate_bps="{}",delay_ps="{}")", label("node", device.name),
                  label("port", port.name), device.tier, port.rate.count(), port.delay.count());
  if (device.plane) text += fmt::format(R"(,switch_plane="{}")", *device.plane);
  if (device.job) text += fmt::format(R"(,jobs="{}")", *device.job);
  if (!port.peer) return text;
  const DevicePort& peer = telemetry.ports[*port.peer];
  return text + ',' + label("peer", telemetry.devices[peer.device].name) + ',' +
         label("peer_port", peer.name);
}

/// All else that a diagnosis reads.
void write_surroundings(TextOut& out, const Telemetry& telemetry, const Stamps& stamps) {
  write_family(out, "time_seconds", "The simulation's own clock, not stretched");
  for (const auto& [sample, stamp] : stamps) {
    out.put("weft_time_seconds ", decimal_text(telemetry.times[sample].count(), 12), stamp);
  }
  std::vector<std::string> facts;
  const auto write = [&](const char* name, const char* help) {
    write_facts(out, name, help, std::exchange(facts, {}), stamps);
  };
  for (const DevicePort& port : telemetry.ports) facts.push_back(cabling_labels(telemetry, port));
  write("port_info", "Each port's cable");
  for (const auto& [key, value] : telemetry.settings) {
    facts.push_back(label("key", key) + ',' + label("value", value));
  }
  write("setting_info", "The running configuration");
  for (const Metric metric : all_metrics()) {
    if (telemetry[metric].covers_all) facts.push_back(label("metric", info(metric).name));
  }
  write("metric_info", "The metrics that are 0 wherever they have no series");
  for (const Communicator& group : telemetry.communicators) {
    facts.push_back(fmt::format(R"({},ranks="{}",servers="{}")", label("communicator", group.name),
                                group.ranks, group.servers));
  }
  write("communicator_info", "The groups of ranks");
}

void write_logged_events(TextOut& out, const Telemetry& telemetry, const MetricsClock& clock) {
  if (telemetry.events.empty()) return;
  write_family(out, "event_seconds", "When a line of the logs was written, not stretched");
  std::map<std::string, std::map<std::int64_t, Time>> kinds;
  for (const Event& event : telemetry.events) {
    kinds[label("event", name_of(event.what)) + ',' +
          label("node", telemetry.devices[event.device].name) +
          (event.port ? ',' + label("port", telemetry.ports[*event.port].name) : "")]
        .emplace(clock.ms_at(event.at), event.at);
  }
  for (const auto& [labels, times] : kinds) {
    for (const auto& [ms, at] : times) {
      out.put("weft_event_seconds{", labels, "} ", decimal_text(at.count(), 12), ' ',
              decimal_text(ms, 3), '\n');
    }
  }
}

void write_collectives(TextOut& out, const Telemetry& telemetry, const MetricsClock& clock) {
  if (telemetry.collectives.empty()) return;
  using Record = const CollectiveRecord&;
  std::map<std::string, std::map<std::int64_t, const CollectiveRecord*>> ranks;
  for (Record record : telemetry.collectives) {
    const std::string labels = fmt::format(
        "{},{},{},{}", label("communicator", telemetry.communicators[record.communicator].name),
        label("operation", record.operation), label("rank", std::to_string(record.rank)),
        label("node", telemetry.devices[record.host].name));
    ranks[labels][clock.ms_at(record.end)] = &record;
  }
  const auto write = [&](const char* name, const char* help, std::string (*value)(Record)) {
    write_family(out, name, help);
    for (const auto& [labels, records] : ranks) {
      for (const auto& [ms, record] : records) {
        out.put("weft_", name, '{', labels, "} ", value(*record), ' ', decimal_text(ms, 3), '\n');
      }
    }
  };
  write("collective_seconds", "How long a rank's last collective took, not stretched",
        [](Record record) { return decimal_text((record.end - record.start).count(), 12); });
  write("collective_end_seconds", "When it ended, not stretched",
        [](Record record) { return decimal_text(record.end.count(), 12); });
  write("collective_sequence", "Its number in its communicator",
        [](Record record) { return std::to_string(record.sequence); });
  write("collective_bytes", "Its size",
        [](Record record) { return std::to_string(record.size.count()); });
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
  Stamps stamps;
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
  write_collectives(out, telemetry, clock);
  write_logged_events(out, telemetry, clock);
  write_surroundings(out, telemetry, stamps);
  out.put("# EOF\n");
}

}  // namespace weft
