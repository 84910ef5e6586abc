// `ethtool -S DEVICE`: a line of "name: value" for each counter.
#include "core/spelling.hpp"
#include "telemetry/counters/dump.hpp"

namespace weft {

std::optional<Dump> read_ethtool(const SourceFile& file) {
  Dump dump{"ethtool -S"};
  std::string interface = "0";
  bool begins = true;
  std::string first_name;
  file.for_each_line([&](std::string_view written, int /*number*/) {
    written = trimmed(written);
    const std::string line = lower_case(written);
    if (const std::size_t command = line.find("ethtool -s "); command != std::string::npos) {
      const std::string_view rest = trimmed(written.substr(command + 11));
      interface = rest.substr(0, rest.find_first_of(" |"));
      begins = true;
    }
    begins = begins || line.starts_with("nic statistics");
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos) return;
    const std::string_view name = trimmed(std::string_view(line).substr(0, colon));
    if (!name.starts_with("rx_") && !name.starts_with("tx_") && !name.starts_with("link_")) return;
    // Through grep there is no title, and the first counter's return shows the next reading.
    if (std::exchange(begins, false) || name == first_name) {
      dump.ports.push_back({"", "", interface});
      first_name = name;
    }
    if (const auto count = parse_count(line.substr(colon + 1))) dump.ports.back().add(name, *count);
  });
  return dump.ports.empty() ? std::nullopt : std::optional(dump);
}

}  // namespace weft
