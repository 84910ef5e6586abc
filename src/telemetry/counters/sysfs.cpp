// /sys/class/infiniband/DEVICE/ports/N/: a value a file.
#include <algorithm>

#include "core/spelling.hpp"
#include "io/source_file.hpp"
#include "telemetry/counters/dump.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

using SysfsFiles = std::map<std::string, std::string>;

constexpr std::array kCounterFolders = {"counters", "counters_ext", "hw_counters"};

/// The kernel refuses to read some files, and leaves others empty.
std::string sysfs_value(const fs::path& path) {
  constexpr Bytes kPage = 64_KiB;
  std::error_code unreadable;
  if (!fs::is_regular_file(path, unreadable)) return "";
  return std::string(trimmed(split(read_text(path, {}, kPage) + '\n', '\n').at(0)));
}

void add_counter_files(const fs::path& folder, PortDump& port) {
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    const std::string name = entry.path().filename().string();
    if (!PortDump::knows(name)) continue;
    try {
      if (const auto count = parse_count(sysfs_value(entry.path()))) port.add(name, *count);
    } catch (const BadText& problem) {
      refuse(Where(printable(entry.path().string())).at_line(1), "{}", problem.what());
    }
  }
}

void add_port_folder(const fs::path& folder, Dump& dump) {
  const bool is_in_place = folder.parent_path().filename() == "ports";
  PortDump port{"", is_in_place ? folder.parent_path().parent_path().filename().string() : "",
                is_in_place ? folder.filename().string() : "1"};
  for (const char* counters : kCounterFolders) add_counter_files(folder / counters, port);
  if (port.raw.empty()) return;
  SysfsFiles files;
  for (const char* name : {"state", "rate", "link_layer"}) files[name] = sysfs_value(folder / name);
  add_link_state(files, port);
  dump.ports.push_back(std::move(port));
}

}  // namespace

void add_link_state(SysfsFiles fields, PortDump& port) {
  if (!fields["state"].empty()) {
    port.add("link_up", lower_case(fields["state"]).find("active") == std::string::npos ? 0 : 1);
  }
  const Count gbps = std::strtold(fields["rate"].c_str(), nullptr);
  if (!(gbps > 0 && gbps < 1e6)) return;
  port.add("speed_mbps", gbps * 1000);
  // An InfiniBand link that trained to one lane of four. Ethernet's rates are spelt alike.
  const bool is_narrow = fields["rate"].find("(1X") != std::string::npos &&
                         same_name(fields["link_layer"], "InfiniBand");
  port.nominal = Rate(static_cast<std::int64_t>(gbps * 1e9L) * (is_narrow ? 4 : 1));
}

std::optional<Dump> read_sysfs_folder(const fs::path& folder) {
  const fs::path place = fs::canonical(folder);
  Dump dump{"sysfs"};
  std::error_code absent;
  std::vector<fs::path> ports(fs::directory_iterator(place / "ports", absent), {});
  std::ranges::sort(ports);
  for (const fs::path& port : ports) add_port_folder(port, dump);
  if (dump.ports.empty()) add_port_folder(place, dump);
  if (!dump.ports.empty()) return dump;
  PortDump port{"", "", "1"};
  add_counter_files(place, port);
  if (port.raw.empty()) return std::nullopt;
  if (const fs::path parent = place.parent_path(); parent.parent_path().filename() == "ports") {
    port.device = parent.parent_path().parent_path().filename().string();
    port.port = parent.filename().string();
  }
  dump.ports.push_back(std::move(port));
  return dump;
}

std::optional<Dump> read_sysfs_listing(const ToolOutput& output) {
  if (!output.file.contains("counters/")) return std::nullopt;
  PortReadings readings;
  std::map<std::array<std::string, 3>, SysfsFiles> states;
  std::set<int> lines;
  output.file.for_each_line([&](std::string_view line, int number) {
    line = trimmed(line);
    const std::size_t colon = line.find(':', line.find("ports/"));
    if (colon == std::string::npos || line.find("grep:") != std::string::npos) return;
    const std::string_view path = trimmed(line.substr(0, colon));
    const std::vector<std::string> parts = split(path, '/');
    const auto at = std::ranges::find(parts, "ports");
    if (parts.end() - at < 3) return;
    const PortDump port{"", at == parts.begin() ? "" : at[-1], at[1]};
    lines.insert(number);
    const std::string_view value = trimmed(line.substr(colon + 1));
    if (std::ranges::count(kCounterFolders, at[2]) == 0) {
      states[{port.host, port.device, port.port}][at[2]] = value;
    } else if (const auto count = parse_count(value)) {
      readings.for_counter(port, path).add(parts.back(), *count);
    }
  });
  Dump dump{"sysfs", std::move(readings).in_order()};
  dump.lines = std::move(lines);
  auto uncounted = states;  // a port whose counters cannot be read still has a state
  for (PortDump& port : dump.ports) {
    add_link_state(states[{port.host, port.device, port.port}], port);
    uncounted.erase({port.host, port.device, port.port});
  }
  for (const auto& [name, files] : uncounted) {
    add_link_state(files, dump.ports.emplace_back(PortDump{name[0], name[1], name[2]}));
  }
  return dump.ports.empty() ? std::nullopt : std::optional(dump);
}

}  // namespace weft
