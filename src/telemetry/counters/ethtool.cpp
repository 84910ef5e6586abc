// `ethtool -S DEVICE`: a line of "name: value" for each counter.
#include "core/spelling.hpp"
#include "telemetry/counters/dump.hpp"

namespace weft {

std::optional<Dump> read_ethtool(const ToolOutput& output) {
  Dump dump{"ethtool -S"};
  PortDump blank{"", "", "0"};
  blank.is_unnamed = true;
  blank.name_after(output.argument({"-S", "--statistics"}), output.heading);
  bool begins = true;
  bool is_titled = false;
  std::string first_name;
  output.file.for_each_line([&](std::string_view written, int number) {
    const std::string line = lower_case(trimmed(written));
    if (line.starts_with("nic statistics")) begins = is_titled = true;
    const std::size_t colon = line.rfind(':');
    const std::string_view name = trimmed(std::string_view(line).substr(0, colon));
    if (colon == std::string::npos || name.find_first_of(" :/\"") != std::string_view::npos) return;
    const std::string_view value = trimmed(std::string_view(line).substr(colon + 1));
    const bool is_usual = name.starts_with("rx_") || name.starts_with("tx_");
    // Drivers have names of their own, which count only with a number behind them.
    if (!is_usual && !(is_digits(value) && (is_titled || PortDump::knows(name)))) return;
    // Through grep there is no title, and the first counter's return shows the next reading.
    if (std::exchange(begins, false) || name == first_name) {
      dump.ports.push_back(blank);
      first_name = name;
    }
    const std::optional<Count> count = parse_count(value.substr(0, value.find_first_of("#<(")));
    if (count) dump.ports.back().add(name, *count);
    if (PortDump::knows(name)) dump.lines.insert(number);
    if (!PortDump::knows(name)) dump.other_counters.insert(number);
  });
  return dump;
}

}  // namespace weft
