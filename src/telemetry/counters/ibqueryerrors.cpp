// `ibqueryerrors`: under each node's heading, a line for each port whose error counters are not 0.
#include "core/spelling.hpp"
#include "telemetry/counters/dump.hpp"
#include "telemetry/infiniband_names.hpp"

namespace weft {
namespace {

/// `Errors for 0x2c9020040ff58 "leaf1"`. An adapter has no GUID there.
PortDump queried_node(std::string_view line) {
  const std::size_t open = std::min(line.find('"'), line.size() - 1);
  const std::string description(line.substr(open + 1, line.rfind('"') - open - 1));
  PortDump node{"", "", "", line.substr(0, open).find("0x") != std::string_view::npos};
  node.is_fabric_wide = true;
  if (is_factory_description(description)) return node;
  if (node.is_switch) {
    node.host = described_switch(description);
  } else {
    const std::vector<std::string> parts = split(described_adapter(description), '/');
    node.host = parts[0];
    node.device = parts.size() > 1 ? parts[1] : "";
  }
  return node;
}

/// The tool leaves out the counters that are 0, and those that it was told to suppress.
std::vector<std::string> reported_counters(const ToolOutput& output) {
  std::string suppressed = output.argument({"-s", "--suppress"});
  output.file.for_each_line([&](std::string_view line, int /*number*/) {
    if (line.find("Suppres") != std::string_view::npos) suppressed += line;
  });
  std::vector<std::string> names = {"SymbolErrorCounter", "LinkDownedCounter", "PortRcvErrors"};
  std::erase_if(names,
                [&](const auto& name) { return suppressed.find(name) != std::string::npos; });
  return names;
}

void add_queried_counters(std::string_view text, const std::vector<std::string>& zeros,
                          PortDump& port) {
  for (const std::string& name : zeros) port.add(name, 0);
  for (const std::string& field : split(text, '[')) {
    const std::vector<std::string> words = words_of(field.substr(0, field.find(']')));
    if (words.size() < 3 || words[1] != "==") continue;
    if (field.find(']') == std::string::npos) throw BadText("a [ is not closed; is it wrapped?");
    if (const auto count = parse_count(words[2])) port.add(words[0], *count);
  }
}

}  // namespace

std::optional<Dump> read_ibqueryerrors(const ToolOutput& output) {
  if (!output.file.contains("GUID 0x") && !output.file.contains("ports checked")) {
    return std::nullopt;
  }
  Dump dump{"ibqueryerrors"};
  PortDump node = queried_node("\"\"");
  std::map<std::string, std::string> guid_of;
  const std::vector<std::string> zeros = reported_counters(output);
  std::optional<long> bad_ports;
  bool is_whole = true;
  const auto lacks_ports = [&](int line) {
    dump.broken_rows.insert(line);
    is_whole = false;
  };
  output.file.for_each_line([&](std::string_view line, int number) {
    const std::vector<std::string> words = words_of(line);
    if (words.size() > 2 && words[1] == "for" && line.find('"') != std::string_view::npos) {
      node = queried_node(line);
    } else if (words.size() > 3 && words[0] == "GUID" && words[2] == "port") {
      PortDump port = node;
      port.guid = guid_name(words[1]);
      port.port = lower_case(words[3].substr(0, words[3].find(':')));
      const bool is_namesake =
          port.is_switch && guid_of.try_emplace(port.host, port.guid).first->second != port.guid;
      if (port.host.empty() || is_namesake) port.host = port.guid;
      add_queried_counters(line, zeros, port);
      // The sum over a switch's ports gives way to the ports themselves.
      if (!dump.ports.empty() && dump.ports.back().port == "all" &&
          dump.ports.back().guid == port.guid) {
        dump.ports.pop_back();
      }
      dump.ports.push_back(std::move(port));
    } else if (line.find(" ports have errors") != std::string_view::npos) {
      bad_ports = std::strtol(std::string(line.substr(line.rfind(',') + 1)).c_str(), nullptr, 10);
      if (*bad_ports > std::ssize(dump.ports)) return lacks_ports(number);
    } else if (line.find("query failures") != std::string_view::npos) {
      return lacks_ports(number);
    } else if (words.empty() || (words[0] != "##" && words[0] != "Link")) {
      return;
    }
    dump.lines.insert(number);
  });
  if (dump.ports.empty() && bad_ports == 0) {
    node.host = "fabric";
    node.port = "all";
    add_queried_counters("", zeros, dump.ports.emplace_back(node));
  }
  // These flags ask one node, or only the switches or the adapters.
  const bool is_partial = !output.argument({"-G", "-S", "-D", "--port-guid", "--Direct"}).empty() ||
                          output.command.find("--switch") != std::string::npos ||
                          output.command.find("--ca") != std::string::npos;
  if (bad_ports && is_whole && !is_partial) dump.zero_elsewhere = zeros;
  return dump;
}

}  // namespace weft
