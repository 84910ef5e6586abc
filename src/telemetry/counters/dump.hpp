// Counters as real tools print them, and the reader for each tool.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/json.hpp"
#include "io/words.hpp"
#include "telemetry/metric.hpp"

namespace weft {

/// Holds every unsigned 64-bit counter exactly, and the floats that Prometheus makes of them.
using Count = long double;

struct CounterValue {
  Count count = 0;
  bool saturated = false;
};

/// One reading of one port.
struct PortDump {
  std::string host;  ///< where the file names it
  std::string device;
  std::string port;
  bool is_switch = false;
  /// Tells apart readings of one port that are not snapshots of the same counters.
  std::string table = {};
  Rate nominal = {};
  /// By the tool's own names, as `add` simplifies them.
  std::map<std::string, Count> raw = {};

  /// Ignores letter case and punctuation, and sums over priorities and lanes.
  void add(std::string_view name, Count count);
  /// In weft's metrics and units. What the tool did not print is absent.
  std::map<Metric, CounterValue> metrics() const;
};

/// The readings in a file that may hold several snapshots with nothing between them.
class PortReadings {
 public:
  /// The latest reading of the port, or a new one if that began with the same counter.
  PortDump& for_counter(const PortDump& port, std::string_view name);
  /// By port, and each port's as the file has them.
  std::vector<PortDump> in_order() &&;

 private:
  struct Latest {
    std::size_t index = 0;
    std::string first_name;
  };

  std::vector<PortDump> ports_;
  std::map<std::array<std::string, 4>, Latest> latest_;
};

struct Dump {
  const char* tool = "";
  std::vector<PortDump> ports = {};
  std::optional<double> clock = {};  ///< in seconds, where the file tells when it was made
  std::vector<std::string> notes = {};
};

/// Decimal, hexadecimal or float notation. Nothing for "N/A" and the like; BadText for other text.
std::optional<Count> parse_count(std::string_view text);
/// The same for JSON, in which the tools write most numbers as strings.
std::optional<Count> json_count(const ParsedJson& value);

/// Parses the file, less any lines of the shell around it, and hands it to `read`.
Dump read_json_dump(const SourceFile& file, const char* tool,
                    void (*read)(const ParsedJson&, Dump&));

// Each gives nothing if the file is not its tool's.
std::optional<Dump> read_ethtool(const SourceFile& file);
std::optional<Dump> read_mlxlink(const SourceFile& file);
std::optional<Dump> read_node_exporter(const SourceFile& file);
std::optional<Dump> read_perfquery(const SourceFile& file);
std::optional<Dump> read_sonic_counters(const SourceFile& file);
/// What `grep -r . /sys/class/infiniband/*/ports` prints.
std::optional<Dump> read_sysfs_listing(const SourceFile& file);
/// The folder of a device, of one of its ports, or of that port's counters.
std::optional<Dump> read_sysfs_folder(const std::filesystem::path& folder);

}  // namespace weft
