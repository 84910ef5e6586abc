#include "telemetry/counters/dump.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/spelling.hpp"

namespace weft {

std::optional<Count> parse_count(std::string_view text) {
  std::string number = lower_case(trimmed(text));
  if (number.empty() || number.starts_with("n/a") || number == "nan") return std::nullopt;
  // SONiC's tools and spreadsheets group digits in threes.
  for (std::size_t at = number.size(); at > 4 && number[at - 4] == ','; at -= 4) {
    number.erase(at - 4, 1);
  }
  char* end = nullptr;
  const Count count = std::strtold(number.c_str(), &end);
  if (*end != '\0' || !(count >= 0 && count < 1e30L)) {
    throw BadText(in_quotes(trimmed(text)) + " is no count; give the tool's output unchanged");
  }
  return count;
}

std::optional<Count> json_count(const ParsedJson& value) {
  if (value.is_null() || value.is_structured()) return std::nullopt;
  return parse_count(value.is_string() ? value.get<std::string>() : value.dump());
}

PortDump& PortReadings::for_counter(const PortDump& port, std::string_view name) {
  const auto [entry, is_new] = latest_.try_emplace({port.host, port.device, port.port, port.table});
  Latest& latest = entry->second;
  if (is_new || latest.first_name == name) {
    latest = {ports_.size(), std::string(name)};
    ports_.push_back(port);
  }
  return ports_[latest.index];
}

std::vector<PortDump> PortReadings::in_order() && {
  std::ranges::stable_sort(ports_, {}, [](const PortDump& port) {
    return std::tie(port.host, port.device, port.port, port.table);
  });
  return std::move(ports_);
}

Dump read_json_dump(const SourceFile& file, const char* tool,
                    void (*read)(const ParsedJson&, Dump&)) {
  const std::size_t start = std::min(file.text.find('{'), file.text.size());
  const std::size_t end = file.text.rfind('}');
  Dump dump{tool};
  std::optional<JsonError> error;
  try {
    error = read_json(file.text.substr(start, end == std::string::npos ? end : end + 1 - start),
                      [&](const ParsedJson& document) { read(document, dump); });
  } catch (const BadText& problem) {
    refuse(file.where(0), "{}", problem.what());
  }
  if (!error) return dump;
  if (error->offset) {
    refuse(
        file.where(start + *error->offset),
        "this is not valid JSON; save the output of {} whole, and each run of it in its own file",
        tool);
  }
  refuse(file.where(0), "this is not as {} writes it ({}); save its output unchanged", tool,
         printable(error->what.substr(0, 200)));
}

}  // namespace weft
