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

void PortDump::name_after(const std::string& argument, const PlaceName& place) {
  const std::string& name = argument.empty() ? place.device : argument;
  if (!is_unnamed || name.empty()) return;
  is_unnamed = false;
  // An interface is a port of its own, where an RDMA device has a port 1.
  (port == "0" ? port : device) = name.substr(name.rfind('/') + 1);
}

std::vector<ToolOutput> take_json_documents(ToolOutput& output) {
  if (!output.file.contains("{")) return {};
  const SourceFile whole = std::exchange(output.file, {output.file.path, ""});
  const ToolOutput blank = output;
  std::vector<ToolOutput> documents;
  int depth = 0;
  whole.for_each_line([&](std::string_view line, int number) {
    const std::string_view text = trimmed(line);
    const bool opens = depth <= 0 && text.starts_with('{') &&
                       (text == "{" || trimmed(text.substr(1)).starts_with('"'));
    if (opens) documents.push_back(blank);
    SourceFile& into = opens || depth > 0 ? documents.back().file : output.file;
    into.text.append(line) += '\n';
    into.line_numbers.push_back(number);
    bool is_quoted = false;
    for (std::size_t at = 0; &into != &output.file && at < line.size(); ++at) {
      if (line[at] == '"') is_quoted = !is_quoted;
      if (!is_quoted) depth += line[at] == '{' ? 1 : line[at] == '}' ? -1 : 0;
      if (line[at] == '\\') ++at;
    }
  });
  return documents;
}

Dump read_json_dump(const SourceFile& file, const char* tool,
                    const std::function<void(const ParsedJson&, Dump&)>& read) {
  // Where the tool printed no last line feed, the next prompt follows on the same line.
  const std::string_view text(file.text.data(),
                              std::min(file.text.rfind('}'), file.text.size() - 1) + 1);
  Dump dump{tool};
  std::optional<JsonError> error;
  try {
    error = read_json(text, [&](const ParsedJson& document) { read(document, dump); });
  } catch (const BadText& problem) {
    refuse(file.where(0), "{}", problem.what());
  }
  if (!error) return dump;
  if (error->offset) {
    refuse(file.where(*error->offset), "this is not valid JSON; save the output of {} whole", tool);
  }
  refuse(file.where(0), "this is not as {} writes it ({}); save its output unchanged", tool,
         printable(error->what.substr(0, 200)));
}

}  // namespace weft
