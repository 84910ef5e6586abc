// `perfquery`: "# Port counters: Lid 5 port 1", then a line of "Name:....value" for each counter.
#include <algorithm>
#include <sstream>

#include "core/spelling.hpp"
#include "telemetry/counters/dump.hpp"

namespace weft {
namespace {

/// The title is followed by an address, such as "Lid 5" or "DR path slid 0; dlid 0; 0,1".
std::optional<PortDump> perfquery_heading(const std::string& line) {
  const std::size_t colon = line.find(':');
  const std::size_t port = line.rfind(" port ");
  if (!line.starts_with('#') || port == std::string::npos || colon > port) return std::nullopt;
  PortDump dump{"", std::string(trimmed(line.substr(colon + 1, port - colon))), ""};
  std::istringstream(line.substr(port + 6)) >> dump.port;
  if (dump.device.starts_with("lid")) std::erase(dump.device, ' ');
  dump.is_switch = dump.is_fabric_wide = true;
  dump.table = line.substr(0, colon);
  return dump;
}

/// Without an address, perfquery reads the host's own port. Under pdsh that is how it is used.
bool reads_own_port(const ToolOutput& output) {
  if (output.host.empty()) return false;
  const std::size_t start = output.command.find("perfquery");
  if (start == std::string::npos) return output.is_prefixed;
  const std::string own =
      output.command.substr(start, output.command.find_first_of("|;>&#", start) - start);
  const std::vector<std::string> words = words_of(own);
  for (std::size_t index = 1; index < words.size(); ++index) {
    const std::string& before = words[index - 1];
    const bool is_value =
        before == "-C" || before == "-P" || before == "--Ca" || before == "--Port";
    if (!words[index].starts_with('-') && !is_value) return false;
  }
  return true;
}

/// The LID stays as the way to the port's place in a cabling dump.
void place_on_host(const ToolOutput& output, std::vector<PortDump>& ports) {
  const std::string adapter = output.argument({"-C", "--Ca"});
  const auto is_other = [&](const PortDump& port) { return port.device != ports[0].device; };
  const bool are_several = std::ranges::any_of(ports, is_other);
  for (PortDump& port : ports) {
    port.is_switch = port.is_fabric_wide = false;
    port.guid = port.device;
    if (adapter.empty() || are_several) continue;
    port.device = adapter;
    port.is_unnamed = false;
  }
}

}  // namespace

std::optional<Dump> read_perfquery(const ToolOutput& output) {
  const SourceFile& file = output.file;
  if (!file.contains(":..")) return std::nullopt;
  Dump dump{"perfquery"};
  PortDump heading{"", "", "1", true};
  heading.is_unnamed = true;
  std::string first_name;
  file.for_each_line([&](std::string_view written, int number) {
    const std::string line = lower_case(trimmed(written));
    if (auto next = perfquery_heading(line)) {
      heading = *next;
      return dump.ports.push_back(heading);
    }
    const std::size_t dots = line.find(":.");
    if (dots == std::string::npos) return;
    const std::string name = line.substr(0, dots);
    // Through grep there are no headings, and the first counter's return shows the next reading.
    if (dump.ports.empty() || (name == first_name && !dump.ports.back().raw.empty())) {
      dump.ports.push_back(heading);
    }
    if (dump.ports.back().raw.empty()) first_name = name;
    dump.lines.insert(number);
    const std::size_t value = std::min(line.find_first_not_of('.', dots + 1), line.size());
    const std::string text = line.substr(value, line.find_first_of("#<(", value) - value);
    if (const auto count = parse_count(text)) dump.ports.back().add(name, *count);
  });
  if (reads_own_port(output)) place_on_host(output, dump.ports);
  return dump;
}

}  // namespace weft
