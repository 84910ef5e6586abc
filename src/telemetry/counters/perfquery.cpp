// `perfquery`: "# Port counters: Lid 5 port 1", then a line of "Name:....value" for each counter.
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
  return dump;
}

}  // namespace weft
