// Writes the files of the telemetry folder.
#include <algorithm>

#include "io/csv.hpp"
#include "io/json.hpp"
#include "telemetry/folder/folder.hpp"
#include "telemetry/folder/inspector.hpp"
#include "telemetry/folder/tables.hpp"
#include "telemetry/readings.hpp"

namespace weft {
namespace {

/// Idle ports have no rows, so only these counts can show that a file has lost its end.
Json row_counts(const Telemetry& telemetry) {
  Json rows;
  for (const SampleTable table : kSampleTables) {
    std::vector<char> is_listed(telemetry.ports.size());
    for (const Metric metric : all_metrics()) {
      if (table_of(metric) != table) continue;
      for (const PortIndex port : telemetry[metric].ports()) is_listed[port] = 1;
    }
    rows[file_of(table)] = std::ranges::count(is_listed, 1) * std::ssize(telemetry.times);
  }
  rows[kEventsFile] = telemetry.events.size();
  rows[kInspectorFile] = telemetry.collectives.size();
  return rows;
}

void write_manifest(std::ostream& out, const Telemetry& telemetry) {
  Json manifest = {{"telemetry", "weft"},
                   {"format", kTelemetryFormat},
                   {"settings", telemetry.settings},
                   {"rows", row_counts(telemetry)},
                   {"times_ps", Json::array()},
                   {"communicators", Json::array()},
                   {"metrics", Json::object()}};
  if (telemetry.partial) manifest["partial"] = true;
  for (const Time time : telemetry.times) manifest["times_ps"].push_back(time.count());
  for (const Communicator& group : telemetry.communicators) {
    manifest["communicators"].push_back(
        {{"name", group.name}, {"ranks", group.ranks}, {"servers", group.servers}});
  }
  constexpr std::array kTypes = {"counter", "gauge", "watermark"};
  for (const Metric metric : all_metrics()) {
    if (!is_known(telemetry, metric)) continue;
    manifest["metrics"][info(metric).name] = {
        {"file", file_of(table_of(metric))},
        {"type", kTypes.at(static_cast<std::size_t>(info(metric).type))},
        {"all_ports", telemetry[metric].covers_all},
        {"help", info(metric).help}};
  }
  out << dump(manifest);
}

void write_devices(std::ostream& stream, const Telemetry& telemetry) {
  CsvWriter csv(stream, "node,tier,plane,job");
  for (const Device& device : telemetry.devices) {
    csv.row(device.name, device.tier, device.plane, device.job);
  }
}

void write_cabling(std::ostream& stream, const Telemetry& telemetry) {
  CsvWriter csv(stream, "node,port,rate_bps,delay_ps,peer,peer_port");
  for (const DevicePort& port : telemetry.ports) {
    csv.add(telemetry.devices[port.device].name, port.name, port.rate.count(), port.delay.count());
    if (port.peer) {
      const DevicePort& peer = telemetry.ports[*port.peer];
      csv.row(telemetry.devices[peer.device].name, peer.name);
    } else {
      csv.row("", "");
    }
  }
}

struct SampleColumn {
  Metric metric;
  const Series* series;
  std::span<const std::int64_t> row = {};
  /// The cell of a port that has no row.
  std::optional<std::int64_t> resting = {};
};

void write_error_ratios(CsvWriter& csv, const BitErrors& errors, std::size_t sample) {
  const auto ratios = errors.between(sample == 0 ? 0 : sample - 1, sample);
  if (!ratios) return csv.add_empty(2);
  csv.add(TextOut::Real{ratios->pre_fec, 2, std::chars_format::scientific},
          TextOut::Real{ratios->post_fec, 2, std::chars_format::scientific});
}

void write_cells(CsvWriter& csv, const std::vector<SampleColumn>& columns, std::size_t sample) {
  csv.add_counts(columns, [sample](const SampleColumn& column) {
    if (!column.row.empty()) return &column.row[sample];
    return column.resting ? &*column.resting : nullptr;
  });
}

void write_samples(std::ostream& stream, const Telemetry& telemetry, SampleTable table) {
  CsvWriter csv(stream);
  csv.add("time_us", "node", "port");
  if (table == SampleTable::fec) csv.add("pre_fec_ber", "post_fec_ber");
  std::vector<SampleColumn> columns;
  for (const Metric metric : all_metrics()) {
    if (table_of(metric) != table || !is_simulated(metric)) continue;
    columns.push_back({metric, &telemetry[metric]});
    csv.add(info(metric).name);
  }
  csv.row();
  std::vector<std::string> times(telemetry.times.size());
  std::ranges::transform(telemetry.times, times.begin(), microseconds_text);
  for (PortIndex index = 0; index < telemetry.ports.size(); ++index) {
    const DevicePort& port = telemetry.ports[index];
    bool idle = true;
    for (SampleColumn& column : columns) {
      column.row = column.series->of(index);
      if (column.series->covers_all) column.resting = resting_value(column.metric, port);
      idle = idle && column.row.empty();
    }
    if (idle) continue;
    const std::string place = cell(telemetry.devices[port.device].name) + ',' + cell(port.name);
    const BitErrors errors(telemetry, index);
    for (std::size_t sample = 0; sample < times.size(); ++sample) {
      csv.add(CsvWriter::Verbatim{times[sample]}, CsvWriter::Verbatim{place});
      if (table == SampleTable::fec) write_error_ratios(csv, errors, sample);
      write_cells(csv, columns, sample);
      csv.row();
    }
  }
}

void write_planes(std::ostream& stream, const Telemetry& telemetry) {
  constexpr std::array kSummed = {Metric::tx_bytes, Metric::ecn_marked, Metric::tx_pause,
                                  Metric::tx_discards, Metric::queue_bytes};
  const std::size_t samples = telemetry.times.size();
  std::map<int, std::vector<std::array<std::int64_t, kSummed.size()>>> planes;
  for (std::size_t column = 0; column < kSummed.size(); ++column) {
    const Series& series = telemetry[kSummed.at(column)];
    for (const PortIndex port : series.ports()) {
      const bool from_host = telemetry.devices[telemetry.ports[port].device].is_host();
      if (kSummed.at(column) == Metric::tx_bytes && !from_host) continue;
      auto& sums = planes.try_emplace(plane_of(telemetry, port).value_or(0), samples).first->second;
      const auto row = series.of(port);
      for (std::size_t sample = 0; sample < samples; ++sample) sums[sample][column] += row[sample];
    }
  }
  CsvWriter csv(stream,
                "time_us,plane,host_tx_bytes,ecn_marked_packets,tx_pause,tx_discards,queue_bytes");
  for (const auto& [plane, sums] : planes) {
    for (std::size_t sample = 0; sample < samples; ++sample) {
      csv.add(microseconds_text(telemetry.times[sample]), plane);
      for (std::size_t column = 0; column < kSummed.size(); ++column) {
        is_known(telemetry, kSummed.at(column)) ? csv.add(sums[sample][column]) : csv.add_empty(1);
      }
      csv.row();
    }
  }
}

void write_events(std::ostream& stream, const Telemetry& telemetry) {
  CsvWriter csv(stream, "time_us,event,node,port");
  for (const Event& event : telemetry.events) {
    csv.row(microseconds_text(event.at), name_of(event.what), telemetry.devices[event.device].name,
            event.port ? telemetry.ports[*event.port].name : "");
  }
}

}  // namespace

std::vector<OutputFile> telemetry_files(const Telemetry& telemetry) {
  std::vector<OutputFile> files;
  const auto add = [&](const std::string& name, const char* signature, auto write, auto... more) {
    files.push_back(
        {"telemetry/" + name, signature,
         [&telemetry, write, more...](std::ostream& out) { write(out, telemetry, more...); }});
  };
  add("devices.csv", "node,tier,plane", write_devices);
  add("cabling.csv", "node,port,rate_bps,delay_ps,peer,peer_port", write_cabling);
  constexpr std::array kStarts = {"time_us,node,port,tx_bytes,tx_packets,rx_bytes,rx_packets,",
                                  "time_us,node,port,np_ecn_marked_roce_packets,np_cnp_sent,",
                                  "time_us,node,port,pre_fec_ber,post_fec_ber",
                                  "time_us,node,port,steps,step_compute_ns"};
  for (const SampleTable table : kSampleTables) {
    add(file_of(table), kStarts.at(static_cast<std::size_t>(table)), write_samples, table);
  }
  add("planes.csv", "time_us,plane,host_tx_bytes,ecn_marked_packets,", write_planes);
  add(kEventsFile, "time_us,event,node,port", write_events);
  add(kInspectorFile, R"({"header":{"id":"0x3ef7)", write_inspector_log);
  add("manifest.json", "{\n  \"telemetry\": \"weft\"", write_manifest);
  return files;
}

}  // namespace weft
