// Counters as real tools print them, and the reader for each tool.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "io/capture.hpp"
#include "io/json.hpp"
#include "io/words.hpp"
#include "telemetry/metric.hpp"
#include "telemetry/prometheus/series.hpp"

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
  std::optional<double> clock = {};  ///< in seconds, where each reading has its own
  std::string guid = {};
  bool is_unnamed = false;      ///< nothing says which of its node's ports it is
  bool is_fabric_wide = false;  ///< it may have been read from any host
  bool is_momentary = false;    ///< it does not continue an earlier reading

  /// Whether a rule can use the counter of this name.
  static bool knows(std::string_view name);
  /// Gives an unnamed port the name from its command, or else that of the place.
  void name_after(const std::string& argument, const PlaceName& place);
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
  /// The numbers of the lines that were read, that hold a counter that weft does not know, and that
  /// do not fit their table or tell of ports that are missing.
  std::set<int> lines = {};
  std::set<int> other_counters = {};
  std::set<int> broken_rows = {};
  /// If it lists only the ports that have errors: the counters that are 0 on all others.
  std::vector<std::string> zero_elsewhere = {};
  std::string unread_names = {};  ///< all the series that were left out, where a note names a few
};

/// `fields` holds the port's state, rate and link_layer as sysfs spells them, or some of these.
void add_link_state(std::map<std::string, std::string> fields, PortDump& port);

/// Decimal, hexadecimal or float notation. Nothing for "N/A" and the like; BadText for other text.
std::optional<Count> parse_count(std::string_view text);
/// The same for JSON, in which the tools write most numbers as strings.
std::optional<Count> json_count(const ParsedJson& value);

/// Takes each JSON object that starts a line out of the output, and gives it as one of its own.
std::vector<ToolOutput> take_json_documents(ToolOutput& output);
/// Parses the file and hands it to `read`.
Dump read_json_dump(const SourceFile& file, const char* tool,
                    const std::function<void(const ParsedJson&, Dump&)>& read);

// Each gives nothing, or no port, if the output is not its tool's. The first two take JSON.
std::optional<Dump> read_mlxlink_json(const ToolOutput& output);
std::optional<Dump> read_sonic_counters(const ToolOutput& output);
std::optional<Dump> read_ethtool(const ToolOutput& output);
std::optional<Dump> read_ibqueryerrors(const ToolOutput& output);
std::optional<Dump> read_ibstat(const ToolOutput& output);
std::optional<Dump> read_mlxlink_text(const ToolOutput& output);
std::optional<Dump> read_node_exporter(const ToolOutput& output);
std::optional<Dump> read_perfquery(const ToolOutput& output);
std::optional<Dump> read_rdma_statistic(const ToolOutput& output);
std::optional<Dump> read_sonic_tables(const ToolOutput& output);
/// What `grep -r . /sys/class/infiniband/*/ports` prints.
std::optional<Dump> read_sysfs_listing(const ToolOutput& output);
/// node_exporter's series, and weft's own. A note names the others.
Dump read_series(const SeriesSet& series);
/// The folder of a device, of one of its ports, or of that port's counters.
std::optional<Dump> read_sysfs_folder(const std::filesystem::path& folder);

}  // namespace weft
