// Prometheus's text format, from node_exporter's infiniband, ethtool and netdev collectors.
#include <boost/algorithm/string/replace.hpp>

#include "core/spelling.hpp"
#include "telemetry/counters/dump.hpp"

namespace weft {
namespace {

struct ExportedSample {
  std::string name;
  std::map<std::string, std::string> labels;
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

}  // namespace

std::optional<Dump> read_node_exporter(const SourceFile& file) {
  if (!file.text.starts_with("node_") && !file.contains("\nnode_")) {
    return std::nullopt;
  }
  Dump dump{"node_exporter"};
  PortReadings ports;
  std::string nodename;
  bool has_rdma = false;
  file.for_each_line([&](std::string_view line, int /*number*/) {
    line = trimmed(line);
    if (!line.starts_with("node_")) return;
    const std::string collector(line.substr(5, line.find('_', 5) - 5));
    if (!is_wanted(collector, "_total") && collector != "time" && collector != "uname") return;
    ExportedSample sample = parse_exported(line);
    if (sample.name == "node_uname_info") take_nodename(sample, nodename);
    if (sample.name == "node_time_seconds") dump.clock = parse_count(sample.value);
    const std::string name = sample.name.substr(std::min(6 + collector.size(), sample.name.size()));
    if (!is_wanted(collector, name) || name == "info" || !sample.labels.contains("device")) return;
    const auto count = parse_count(sample.value);
    if (!count) return;
    const bool is_rdma = collector == "infiniband";
    has_rdma = has_rdma || is_rdma;
    const std::string& device = sample.labels["device"];
    const PortDump blank{sample.labels["instance"], is_rdma ? device : "",
                         is_rdma ? sample.labels["port"] : device, false, collector};
    add_exported(collector, name, *count, ports.for_counter(blank, name));
  });
  for (PortDump& port : std::move(ports).in_order()) {
    // The kernel's interfaces are the management network where there are RDMA devices.
    if (port.table == "network" && (has_rdma || port.port == "lo")) continue;
    if (port.host.empty()) port.host = nodename;
    dump.ports.push_back(std::move(port));
  }
  return dump;
}

}  // namespace weft
