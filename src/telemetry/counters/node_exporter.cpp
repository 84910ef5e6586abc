// node_exporter's infiniband, ethtool and netdev collectors, as text or as series from Prometheus.
#include <fmt/ranges.h>
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "telemetry/counters/dump.hpp"
#include "telemetry/counters/unread.hpp"

namespace weft {
namespace {

struct ExportedSample {
  std::string name;
  Labels labels;
  std::string value;
};

ExportedSample parse_exported(std::string_view line) {
  const std::size_t end = std::min(line.find_first_of("{ \t"), line.size());
  ExportedSample sample{std::string(line.substr(0, end)), {}, {}};
  line = trimmed(line.substr(end));
  while (line.starts_with('{') || line.starts_with(',')) {
    line = trimmed(line.substr(1));
    if (line.starts_with('}')) break;
    const std::size_t open = line.find('"');
    std::size_t close = open == std::string_view::npos ? line.size() : open + 1;
    while (close < line.size() && line[close] != '"') close += line[close] == '\\' ? 2U : 1U;
    if (close >= line.size()) throw BadText("a label is not closed; is the file cut short?");
    sample.labels[std::string(trimmed(line.substr(0, line.find('='))))] =
        line.substr(open + 1, close - open - 1);
    line = trimmed(line.substr(close + 1));
  }
  if (line.starts_with('}')) line = trimmed(line.substr(1));
  sample.value = line.substr(0, line.find_first_of(" \t"));
  if (sample.value.empty()) throw BadText("this sample has no value; is the file cut short?");
  return sample;
}

void add_exported(const std::string& collector, std::string name, Count count, PortDump& port) {
  constexpr Count kActive = 4;
  if (name.ends_with("_total")) name.resize(name.size() - 6);
  if (collector == "ethtool") {
    boost::algorithm::replace_first(name, "received", "rx");
    boost::algorithm::replace_first(name, "transmitted", "tx");
  }
  if (name == "state_id") return port.add("link_up", count == kActive ? 1 : 0);
  if (name == "carrier") return port.add("link_up", count);
  if (name != "rate_bytes_per_second") return port.add(name, count);
  port.add("speed_mbps", count * 8 / 1e6L);
  port.nominal = Rate(static_cast<std::int64_t>(std::min(count * 8, 1e15L)));
}

bool is_known_counter(const std::string& collector, const std::string& name) {
  PortDump trial;
  add_exported(collector, name, 1, trial);
  return PortDump::knows(trial.raw.begin()->first);
}

/// Of the netdev collector's many gauges, some are negative.
bool is_wanted(const std::string& collector, const std::string& name) {
  return collector == "infiniband" || collector == "ethtool" ||
         (collector == "network" && (name.ends_with("_total") || name == "carrier"));
}

/// Without an `instance`, nothing would tell one node's samples from another's.
void take_nodename(ExportedSample& sample, std::string& nodename) {
  const std::string& named = sample.labels["nodename"];
  if (!nodename.empty() && named != nodename && !sample.labels.contains("instance")) {
    throw BadText(fmt::format(
        "this is of {}, and an earlier line of {}; give each node's text a file of its own",
        in_quotes(named), in_quotes(nodename)));
  }
  nodename = named;
}

/// A metric's name in two parts: "infiniband", and "symbol_error_total".
std::pair<std::string, std::string> collector_and_name(const std::string& metric) {
  if (metric.starts_with("weft_")) return {"weft", metric.substr(5)};
  const std::size_t end = metric.find('_', 5);
  if (!metric.starts_with("node_") || end == std::string::npos) return {};
  return {metric.substr(5, end - 5), metric.substr(end + 1)};
}

/// The host is the instance, less the exporter's own port.
PortDump exported_port(const std::string& collector, const Labels& labels) {
  if (collector == "weft") {
    const std::string node = label_of(labels, "node");
    return {node, "", label_of(labels, "port"), !node.starts_with("host"), collector};
  }
  std::string host = label_of(labels, "instance");
  if (const std::size_t colon = host.rfind(':'); is_digits(host.substr(colon + 1))) {
    host = host.substr(0, colon);
  }
  const bool is_rdma = collector == "infiniband";
  const std::string device = label_of(labels, "device");
  return {host, is_rdma ? device : "", is_rdma ? label_of(labels, "port") : device, false,
          collector};
}

/// The kernel's interfaces are the management network where a host has RDMA devices.
void drop_management(std::vector<PortDump>& ports) {
  std::set<std::string> with_rdma;
  for (const PortDump& port : ports) {
    if (port.table == "infiniband") with_rdma.insert(port.host);
  }
  std::erase_if(ports, [&](const PortDump& port) {
    return port.table == "network" && (with_rdma.contains(port.host) || port.port == "lo");
  });
}

}  // namespace

Dump read_series(const SeriesSet& series) {
  Dump dump{"Prometheus"};
  std::map<std::array<std::string, 4>, std::map<std::int64_t, PortDump>> ports;
  std::set<std::string> strangers;
  std::set<std::string> unknown;  // of the collectors that are read
  for (const auto& [labels, samples] : series) {
    const std::string metric = label_of(labels, "__name__");
    const auto [collector, name] = collector_and_name(metric);
    if (collector == "weft" ? !labels.contains("port")
                            : !is_wanted(collector, name) || !labels.contains("device")) {
      strangers.insert(metric);
      continue;
    }
    const PortDump blank = exported_port(collector, labels);
    if (!is_known_counter(collector, name)) {
      const auto counts = [](const auto& sample) { return sample.second > 0; };
      if (collector != "weft" && std::ranges::any_of(samples, counts)) unknown.insert(metric);
      continue;
    }
    auto& readings = ports[{blank.host, blank.device, blank.port, blank.table}];
    for (const auto& [ms, count] : samples) {
      if (count < 0) continue;
      PortDump& reading = readings.try_emplace(ms, blank).first->second;
      reading.clock = static_cast<double>(ms) / 1000;
      add_exported(collector, name, count, reading);
    }
  }
  for (auto& [port, readings] : ports) {
    for (auto& [ms, reading] : readings) dump.ports.push_back(std::move(reading));
  }
  drop_management(dump.ports);
  strangers.merge(names_that_matter(std::move(unknown), dump));
  if (!strangers.empty()) {
    dump.unread_names = fmt::to_string(fmt::join(strangers, " "));
    dump.notes.push_back("weft does not read " + some_of({strangers.begin(), strangers.end()}));
  }
  return dump;
}

std::optional<Dump> read_node_exporter(const ToolOutput& output) {
  const SourceFile& file = output.file;
  if (!file.text.starts_with("node_") && !file.contains("\nnode_")) {
    return std::nullopt;
  }
  Dump dump{"node_exporter"};
  PortReadings ports;
  std::string nodename;
  file.for_each_line([&](std::string_view line, int number) {
    line = trimmed(line);
    // The page's other collectors, and its comments, are of no network.
    if (line.starts_with('#') || line.starts_with("node_") || line.starts_with("go_")) {
      dump.lines.insert(number);
    }
    if (!line.starts_with("node_")) return;
    const std::string collector(line.substr(5, line.find('_', 5) - 5));
    if (!is_wanted(collector, "_total") && collector != "time" && collector != "uname") return;
    ExportedSample sample = parse_exported(line);
    if (sample.name == "node_uname_info") take_nodename(sample, nodename);
    if (sample.name == "node_time_seconds") dump.clock = parse_count(sample.value);
    const std::string name = collector_and_name(sample.name).second;
    if (!is_wanted(collector, name) || name == "info" || !sample.labels.contains("device")) return;
    const auto count = parse_count(sample.value);
    if (!count) return;
    if (!is_known_counter(collector, name)) {
      dump.lines.erase(number);
      dump.other_counters.insert(number);
    }
    add_exported(collector, name, *count,
                 ports.for_counter(exported_port(collector, sample.labels), name));
  });
  dump.ports = std::move(ports).in_order();
  drop_management(dump.ports);
  for (PortDump& port : dump.ports) {
    if (port.host.empty()) port.host = nodename;
  }
  return dump;
}

}  // namespace weft
