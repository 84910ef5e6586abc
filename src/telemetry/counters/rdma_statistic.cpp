// `rdma statistic show`: "link mlx5_0/1", then the names and values of its hw_counters in turn.
#include <algorithm>
#include "core/spelling.hpp"
#include "telemetry/counters/dump.hpp"

namespace weft {

std::optional<Dump> read_rdma_statistic(const ToolOutput& output) {
  if (!output.file.contains("link ")) return std::nullopt;
  Dump dump{"rdma statistic"};
  bool is_in_link = false;
  std::string name;  // a terminal may wrap the line between it and its value
  output.file.for_each_line([&](std::string_view line, int number) {
    std::vector<std::string> words = words_of(line);
    if (words.empty()) return;
    if (words.size() > 1 && words[0] == "link") {
      const std::vector<std::string> place = split(words[1], '/');
      // With a queue pair's number, the counts are of that pair alone.
      is_in_link =
          place.size() == 2 && is_digits(place[1]) && std::ranges::count(words, "cntn") == 0;
      if (is_in_link) dump.ports.push_back({"", place[0], place[1]});
      words.erase(words.begin(), words.begin() + 2);
      name.clear();
    }
    for (const std::string& word : words) {
      is_in_link = is_in_link && is_digits(word) != name.empty() && !word.ends_with(':');
      if (!is_in_link) return;
      if (!name.empty()) dump.ports.back().add(name, parse_count(word).value_or(0));
      name = name.empty() ? word : "";
    }
    if (is_in_link) dump.lines.insert(number);
  });
  return dump;
}

}  // namespace weft
