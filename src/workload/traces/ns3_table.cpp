#include "workload/traces/ns3_table.hpp"

#include <algorithm>

#include "workload/traces/traffic_file.hpp"

namespace weft {

std::size_t Ns3Table::header_size() && {
  std::size_t count = 0;
  for (; (count == 0 || line_goes_on()) && is_bare_number(peek()); ++count) take("");
  return count;
}

void Ns3Table::expect_row(const Where& header, const char* what, std::int64_t declared,
                          std::int64_t found) const {
  if (!at_end()) return;
  refuse(header, "it declares {} {}, but has {}; correct the count, or is the file cut short?",
         declared, what, found);
}

void Ns3Table::end_row(const Where& start, const char* columns) const {
  if (where().text() != start.text() || line_goes_on()) {
    refuse(start, "a row has these columns on one line: {}", columns);
  }
}

void Ns3Table::note_surplus(const char* what, std::size_t declared,
                            std::vector<std::string>& ignored) {
  if (at_end()) return;
  take("");
  ignored.push_back(
      fmt::format("it declares {} {}, so all from {} on is ignored, as ns-3 ignores it", declared,
                  what, where().text()));
}

bool is_ns3_flows(const SourceFile& file) { return Ns3Table(file).header_size() == 1; }

TrafficFile read_ns3_flows(const SourceFile& file) {
  Ns3Table words(file);
  TrafficFile flows;
  const std::int64_t count = words.take_integer("the number of flows", 0, limits::kFlows);
  const Where header = words.where();
  for (std::int64_t row = 0; row < count; ++row) {
    words.expect_row(header, "flows", count, row);
    constexpr std::int64_t kLastNode = limits::kHosts + limits::kSwitches;
    Flow flow;
    flow.src = static_cast<HostId>(words.take_integer("the sender", 0, kLastNode));
    flows.lines.push_back(words.where());
    flow.dst = static_cast<HostId>(words.take_integer("the receiver", 0, kLastNode));
    flow.priority =
        static_cast<std::int8_t>(words.take_integer("the priority", 0, kPriorities - 1));
    words.take_integer("the port", 0, 65535);
    flow.size = Bytes(words.take_integer("the size", 1, limits::kMessageSize.count()));
    flow.start = words.parsed(words.take("the start"), "the start",
                              [](std::string_view word) { return parse_offset(word, "s"); });
    words.end_row(flows.lines.back(), "src dst priority port bytes start");
    flows.nodes = std::max<std::int64_t>(flows.nodes, std::max(flow.src, flow.dst) + 1);
    flows.traffic.flows.push_back(flow);
  }
  words.note_surplus("flows", flows.lines.size(), flows.ignored);
  return flows;
}

}  // namespace weft
