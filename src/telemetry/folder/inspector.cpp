#include "telemetry/folder/inspector.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "io/json.hpp"
#include "io/text_out.hpp"
#include "telemetry/nccl_run.hpp"

namespace weft {
namespace {

/// Inspector gives the size of these as one rank's piece.
bool counts_a_piece(std::string_view operation) {
  return operation == "AllGather" || operation == "ReduceScatter";
}

std::string as_nccl_spells(const std::string& name) {
  const std::optional<Operation> known = nccl_operation(name);
  return known ? nccl_name(*known) : name;
}

std::int64_t whole_us(Time time) { return time.count() / (1_us).count(); }

std::int64_t bounded(const ParsedJson& object, const char* key, std::int64_t most) {
  const auto value = object.at(key).get<double>();
  if (value < 0 || value > static_cast<double>(most)) {
    throw BadText(fmt::format("{} is {}; it must be 0 to {}", key, value, most));
  }
  return object.at(key).get<std::int64_t>();
}

void read_times(const ParsedJson& line, InspectorRecord& record) {
  constexpr std::int64_t kLatestClock = std::int64_t{1} << 60;
  const ParsedJson& perf = line.at("coll_perf");
  CollectiveRecord& collective = record.collective;
  if (line.contains("exact")) {
    collective.start = Time(bounded(line["exact"], "start_ps", limits::kHorizon.count()));
    collective.end = Time(bounded(line["exact"], "stop_ps", limits::kHorizon.count()));
    collective.size = Bytes(bounded(line["exact"], "size_bytes", Bytes::max().count() / 2));
    if (collective.end < collective.start) throw BadText("stop_ps is before start_ps; correct one");
    return;
  }
  const std::int64_t took = bounded(perf, "coll_exec_time_us", whole_us(limits::kDuration));
  collective.end = 1_us * took;
  record.origin_us = bounded(line.at("metadata"), "dump_timestamp_us", kLatestClock) - took;
  // A record may be dumped long after its collective, at worst as the job ends.
  if (perf.contains("event_trace_ts") && perf["event_trace_ts"].contains("coll_start_ts")) {
    const std::int64_t start = bounded(perf["event_trace_ts"], "coll_start_ts", kLatestClock);
    if (start > 0) record.origin_us = start;
  }
}

InspectorRecord to_record(const ParsedJson& line, const Where& where) {
  const ParsedJson& header = line.at("header");
  const ParsedJson& perf = line.at("coll_perf");
  InspectorRecord record;
  record.where = where;
  record.id = header.at("id").get<std::string>();
  record.communicator = {header.value("comm_name", ""),
                         static_cast<std::uint32_t>(bounded(header, "n_ranks", limits::kHosts)),
                         static_cast<std::uint32_t>(bounded(header, "nnodes", limits::kHosts))};
  record.hostname = line.at("metadata").at("hostname").get<std::string>();
  CollectiveRecord& collective = record.collective;
  const std::int64_t ranks = record.communicator.ranks;
  collective.rank = static_cast<std::uint32_t>(bounded(header, "rank", ranks - 1));
  collective.sequence = bounded(perf, "coll_sn", Bytes::max().count() / 2);
  collective.operation = as_nccl_spells(perf.at("coll").get<std::string>());
  collective.size = Bytes(bounded(perf, "coll_msg_size_bytes", (1_GiB).count() * 4096)) *
                    (counts_a_piece(collective.operation) ? ranks : 1);
  read_times(line, record);
  return record;
}

/// The length of the object that `text` starts with, or npos if it never closes. Records are one a
/// line as Inspector writes them, but span lines once they have been through `jq`.
std::size_t object_length(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (quoted && text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      quoted = !quoted;
    } else if (!quoted && text[i] == '{') {
      ++depth;
    } else if (!quoted && text[i] == '}' && --depth == 0) {
      return i + 1;
    }
  }
  return std::string_view::npos;
}

}  // namespace

std::string inspector_id(std::size_t communicator) {
  return fmt::format("0x3ef7{:010x}", communicator);
}

void write_inspector_log(std::ostream& stream, const Telemetry& telemetry) {
  std::vector<std::string> headers;
  for (const Communicator& group : telemetry.communicators) {
    headers.push_back(fmt::format(R"({{"header":{{"id":"{}","comm_name":{},"rank":)",
                                  inspector_id(headers.size()), dump_line(group.name)));
  }
  std::vector<std::string> hosts(telemetry.devices.size());
  TextOut out(stream);
  for (const CollectiveRecord& record : telemetry.collectives) {
    const Communicator& group = telemetry.communicators[record.communicator];
    std::string& host = hosts[record.host];
    if (host.empty()) host = dump_line(telemetry.devices[record.host].name);
    const Time took = record.end - record.start;
    const double algbw = took > Time{} ? record.size.real() * 1e3 / took.real() : 0;
    const Bytes size = record.size / (counts_a_piece(record.operation) ? group.ranks : 1);
    out.put(
        headers[record.communicator], std::int64_t{record.rank}, R"(,"n_ranks":)",
        std::int64_t{group.ranks}, R"(,"nnodes":)", std::int64_t{group.servers},
        R"(},"metadata":{"inspector_output_format_version":"v4.0","git_rev":"weft",)"
        R"("rec_mechanism":"nccl_profiler_interface","dump_timestamp_us":)",
        whole_us(record.end), R"(,"hostname":)", host, R"(,"pid":)", std::int64_t{record.rank} + 1,
        R"(},"coll_perf":{"coll":")", record.operation, R"(","coll_sn":)", record.sequence,
        R"(,"coll_msg_size_bytes":)", size.count(), R"(,"coll_exec_time_us":)", whole_us(took),
        R"(,"coll_timing_source":"kernel_gpu","coll_algobw_gbs":)", TextOut::Real{algbw, 6},
        R"(,"coll_busbw_gbs":)",
        TextOut::Real{algbw * bus_factor(record.operation, group.ranks), 6},
        R"(,"event_trace_ts":{"coll_start_ts":)", whole_us(record.start), R"(,"coll_stop_ts":)",
        whole_us(record.end), R"(,"kernel_events":[]}},"exact":{"start_ps":)", record.start.count(),
        R"(,"stop_ps":)", record.end.count(), R"(,"size_bytes":)", record.size.count(), "}}\n");
  }
}

std::vector<InspectorRecord> read_inspector_log(const SourceFile& file, bool& cut_short) {
  const Where source = file.where();
  std::vector<InspectorRecord> records;
  std::string_view rest = file.text;
  int line = 1;
  const auto take = [&](std::size_t length) {
    const std::string_view taken = rest.substr(0, length);
    line += static_cast<int>(std::ranges::count(taken, '\n'));
    rest.remove_prefix(taken.size());
    return taken;
  };
  for (take(rest.find('{')); !rest.empty(); take(rest.find('{'))) {
    const Where where = source.at_line(line);
    const std::size_t length = object_length(rest);
    if (length == std::string_view::npos && rest.find("\n{") == std::string_view::npos) {
      cut_short = true;
      break;
    }
    const auto add_record = [&](const ParsedJson& object) {
      if (!object.contains("p2p_perf")) records.push_back(to_record(object, where));
    };
    try {
      if (const auto error = read_json(take(length), add_record)) {
        refuse(where, "this is no record of NCCL Inspector ({}); remove it",
               printable(error->what.substr(error->what.find(' ') + 1, 200)));
      }
    } catch (const BadText& problem) {
      refuse(where, "{}", problem.what());
    }
  }
  return records;
}

}  // namespace weft
