// `ibstat` and `ibstatus`: the state and the rate of each port of a host.
#include "core/spelling.hpp"
#include "telemetry/counters/dump.hpp"

namespace weft {

std::optional<Dump> read_ibstat(const ToolOutput& output) {
  if (!output.file.contains("CA '") && !output.file.contains("CA: '") &&
      !output.file.contains("Infiniband device '")) {
    return std::nullopt;
  }
  Dump dump{"ibstat"};
  std::string device;
  std::vector<std::map<std::string, std::string>> states;
  bool is_in_port = false;
  output.file.for_each_line([&](std::string_view written, int number) {
    const std::string line = lower_case(trimmed(written));
    if (line.starts_with("ca '") || line.starts_with("ca: '") ||
        line.starts_with("infiniband device '")) {
      device = split(written, '\'')[1];
      is_in_port = false;
    }
    const std::vector<std::string> words = words_of(line.substr(0, line.find(':')));
    const auto port = std::ranges::find(words, "port");
    if (!device.empty() && words.end() - port > 1 && is_digits(port[1])) {
      dump.ports.push_back({"", device, port[1]});
      states.emplace_back();
      is_in_port = true;
    }
    const std::string key = line.substr(0, line.find(':'));
    if (!is_in_port || key.size() == line.size() ||
        (key != "state" && key != "rate" && !same_name(key, "link_layer"))) {
      return;
    }
    states.back().emplace(key.starts_with("link") ? "link_layer" : key,
                          trimmed(line.substr(key.size() + 1)));
    dump.lines.insert(number);
  });
  for (std::size_t index = 0; index < states.size(); ++index) {
    add_link_state(states[index], dump.ports[index]);
  }
  return dump;
}

}  // namespace weft
