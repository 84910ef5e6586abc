#include "telemetry/counters/collected.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <set>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "telemetry/counters/identity.hpp"
#include "telemetry/counters/unread.hpp"
#include "telemetry/folder/folder.hpp"
#include "telemetry/folder/inspector.hpp"
#include "telemetry/prometheus/server.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

constexpr const char* kKnownSources =
    "weft's telemetry folder, sysfs counters, rdma statistic, ethtool -S, perfquery, "
    "ibqueryerrors, ibstat, mlxlink, node_exporter's text, an answer of Prometheus, SONiC's "
    "COUNTERS_DB or show tables, or NCCL Inspector's logs";

/// With or without its scheme, as in `ops:secret@host:9090`.
bool is_web_address(const std::string& source) {
  std::error_code unreadable;
  const std::size_t at = source.find('@');
  const bool has_password = at != std::string::npos && source.find(':') < at;
  return (has_password || source.find("://") != std::string::npos) &&
         !fs::exists(source, unreadable) &&
         !fs::exists(source.substr(source.find('=') + 1), unreadable);
}

double modified_at(const fs::path& path) {
  return std::chrono::duration<double>(fs::last_write_time(path).time_since_epoch()).count();
}

bool has_counters(const std::optional<Dump>& dump) {
  return dump && std::ranges::any_of(dump->ports,
                                     [](const PortDump& port) { return !port.metrics().empty(); });
}

Collected of_simulation(Telemetry telemetry, std::vector<std::string> notes) {
  Collected collected;
  collected.is_simulated = true;
  collected.notes = std::move(notes);
  if (telemetry.times.size() > 1) collected.span = telemetry.times.back() - telemetry.times.front();
  collected.parts.push_back(std::move(telemetry));
  return collected;
}

/// Goes through what the user named, and recognises each part of each file by its content.
class Collector {
 public:
  void add(const fs::path& path, const std::string& name) {
    name_ = name;
    listed_ = path;
    const Where where(printable(path.string()));
    std::error_code unreadable;
    const std::size_t before = read_;
    const std::size_t unread = unread_.size();
    if (fs::is_directory(path, unreadable)) {
      add_folder(path, 0);
      if (read_ > before) return;
      refuse(where, "there are no counters in this folder{}; give {}",
             unread_.size() > unread ? fmt::format(" ({})", text_of(unread_[unread])) : "",
             kKnownSources);
    }
    add_file(SourceFile::read(path, {}));
    if (read_ > before) return;
    refuse(where.at_line(1), "these are no counters that weft knows; give {}",
           holds_telemetry(fs::absolute(path).parent_path()) ? "the whole folder" : kKnownSources);
  }

  void add(const PrometheusQuery& server) {
    series_from_ = server.where();
    SeriesSet fetched = fetch_series(server, notes_);
    series_.merge(fetched);
  }

  Collected finish(std::optional<Time> interval) {
    if (std::optional<Telemetry> run = take_series()) return of_simulation(std::move(*run), notes_);
    std::ranges::move(identify_ports(snapshots_, interval.has_value()), std::back_inserter(notes_));
    add_unlisted_ports(snapshots_);
    Collected collected = merge_snapshots(snapshots_, interval);
    add_collectives(collected);
    std::map<std::string, std::size_t> tools;
    for (const Snapshot& snapshot : snapshots_) ++tools[snapshot.dump.tool];
    if (inspector_logs_ > 0) tools["NCCL Inspector"] = inspector_logs_;
    std::string read;
    for (const auto& [tool, count] : tools) {
      read += fmt::format("{}{}{}", read.empty() ? "Read " : ", ", tool,
                          count > 1 ? fmt::format(" ({})", count) : "");
    }
    notes_.insert(notes_.begin(), read);
    std::ranges::stable_sort(unread_, {}, [](const auto& part) { return part.topics.empty(); });
    std::vector<std::string> unread(unread_.size());
    std::ranges::transform(unread_, unread.begin(), text_of);
    if (!unread.empty()) {
      notes_.push_back("Left out, as weft cannot read it: " + some_of(unread, 3));
    }
    collected.notes.insert(collected.notes.begin(), notes_.begin(), notes_.end());
    collected.unread = std::move(unread_);
    return collected;
  }

 private:
  static std::string text_of(const UnreadPart& part) { return part.place + ' ' + part.what; }

  /// The series of all answers go together. They are a simulation's, or else become a snapshot.
  std::optional<Telemetry> take_series() {
    if (!series_from_.known()) return std::nullopt;
    try {
      if (std::optional<Telemetry> run = exported_run(series_)) {
        if (snapshots_.empty() && records_.empty()) return run;
        throw BadText("a simulation's telemetry is whole; give it alone");
      }
    } catch (const BadText& problem) {
      refuse(series_from_, "{}", problem.what());
    }
    std::optional<Dump> dump = read_series(series_);
    if (!has_counters(dump)) {
      refuse(series_from_,
             "there is no sample of node_exporter's infiniband, ethtool or netdev counters here{}; "
             "check the range of time, and the query",
             dump->notes.empty() ? "" : ", and " + printable(dump->notes[0]));
    }
    for (const std::string& note : dump->notes) {
      unread_.push_back({series_from_.text(), '(' + note + ')', topics_in(dump->unread_names)});
    }
    snapshots_.push_back({std::move(*dump), ""});
    return std::nullopt;
  }

  void add_folder(const fs::path& folder, int depth) {
    constexpr int kDeepest = 8;
    if (depth == 0) visited_.clear();
    if (depth > kDeepest || !visited_.insert(fs::canonical(folder)).second) return;
    if (auto dump = read_sysfs_folder(folder)) return add_dump(std::move(*dump), folder);
    std::error_code unreadable;
    std::vector<fs::path> entries(fs::directory_iterator(folder, unreadable), {});
    if (unreadable) {
      notes_.push_back(fmt::format("Left out {}: {}", folder.string(), unreadable.message()));
    }
    std::erase_if(entries, [&unreadable](const fs::path& entry) {
      return !fs::exists(entry, unreadable) || entry.filename().string().starts_with('.');
    });
    // Files that were copied have much the same time, and then their names tell their order.
    std::ranges::sort(entries, [](const fs::path& a, const fs::path& b) {
      return strverscmp(a.c_str(), b.c_str()) < 0;
    });
    std::ranges::stable_sort(entries, {},
                             [](const fs::path& entry) { return std::floor(modified_at(entry)); });
    for (const fs::path& entry : entries) {
      if (fs::is_directory(entry)) {
        add_folder(entry, depth + 1);
      } else if (const auto file = text_file(entry)) {
        add_file(*file);
      }
    }
  }

  /// A folder of dumps may hold anything else. What cannot even be opened may bear on any question.
  std::optional<SourceFile> text_file(const fs::path& path) {
    using enum UnreadPart::Topic;
    try {
      if (fs::is_regular_file(path)) return SourceFile::read(path, {});
      unread_.push_back({printable(path.string()), "(no plain file)"});
    } catch (const InputError& problem) {
      unread_.push_back({printable(path.string()),
                         fmt::format("({})", problem.what()),
                         {ranks, resends, bit_errors, congestion}});
    }
    return std::nullopt;
  }

  void add_file(const SourceFile& file) {
    const bool is_log = file.contains("\"coll_perf\"") || file.contains("\"p2p_perf\"");
    for (ToolOutput& output : split_capture(file, Headings::part_it)) {
      if (is_log && output.file.contains("_perf\"")) {
        add_inspector_log(output.in_place());
        continue;
      }
      for (const ToolOutput& document : take_json_documents(output)) {
        if (!add_answer_of_prometheus(document.file)) {
          add_output(document, {read_sonic_counters, read_mlxlink_json}, true);
        }
      }
      if (output.file.text.find_first_not_of(" \t\n") == std::string::npos) continue;
      add_output(
          output,
          {read_mlxlink_text, read_node_exporter, read_sysfs_listing, read_perfquery,
           read_ibqueryerrors, read_ibstat, read_rdma_statistic, read_sonic_tables, read_ethtool},
          false);
    }
  }

  void add_inspector_log(const SourceFile& file) {
    bool cut_short = false;
    std::vector<InspectorRecord> records = read_inspector_log(file, cut_short);
    if (cut_short) {
      notes_.push_back(file.path.string() + " ends within a record, which is left out");
    }
    if (records.empty()) return;
    std::ranges::move(records, std::back_inserter(records_));
    ++inspector_logs_;
    ++read_;
  }

  bool add_answer_of_prometheus(const SourceFile& file) {
    if (!file.contains("\"resultType\"") && !file.contains("\"errorType\"")) return false;
    read_json_dump(file, "Prometheus", [this](const ParsedJson& answer, Dump& /*none*/) {
      SeriesSet saved;
      add_answer(answer, saved);
      for (auto& [labels, samples] : saved) {
        Labels own = labels;
        if (!name_.empty()) own["instance"] = name_;
        series_[own].merge(samples);
      }
    });
    series_from_ = file.where(0);
    ++read_;
    return true;
  }

  /// Without prompts, the output of one tool may follow that of another.
  void add_output(const ToolOutput& output,
                  std::initializer_list<std::optional<Dump> (*)(const ToolOutput&)> readers,
                  bool is_json) {
    std::vector<Dump> dumps;
    for (const auto read : readers) {
      if (std::optional<Dump> dump = read(output); has_counters(dump)) {
        dumps.push_back(std::move(*dump));
      }
    }
    if (!is_json || dumps.empty()) {
      if (std::optional<UnreadPart> part = unread_part(output, dumps)) unread_.push_back(*part);
    }
    for (Dump& dump : dumps) {
      for (PortDump& port : dump.ports) {
        if (port.host.empty() && !port.is_fabric_wide) port.host = output.host;
      }
      if (!dump.clock) dump.clock = output.clock;
      add_dump(std::move(dump), output.file.path);
      snapshots_.back().tells_time = output.clock || output.heading.tells_time ||
                                     output.command.find("sleep ") != std::string::npos;
    }
  }

  void add_dump(Dump dump, const fs::path& path) {
    for (const std::string& note : dump.notes) notes_.push_back(path.string() + ": " + note);
    snapshots_.push_back({std::move(dump), name_, modified_at(path), path,
                          path == listed_ || fs::is_directory(path)});
    ++read_;
  }

  void add_collectives(Collected& collected) {
    if (records_.empty()) return;
    Telemetry& telemetry = collected.parts.front();
    const std::int64_t origin =
        std::ranges::min(records_, {}, &InspectorRecord::origin_us).origin_us;
    std::map<std::string, std::uint32_t> groups;
    std::map<std::string, DeviceIndex> hosts;
    for (InspectorRecord& record : records_) {
      if (record.origin_us - origin > limits::kHorizon.count() / (1_us).count()) {
        refuse(record.where,
               "this record is over 30 days later than the first; give one job's logs");
      }
      const auto [group, is_new_group] = groups.try_emplace(record.id, groups.size());
      if (record.communicator.name.empty()) record.communicator.name = record.id;
      if (is_new_group) telemetry.communicators.push_back(record.communicator);
      const auto [host, is_new_host] = hosts.try_emplace(record.hostname, telemetry.devices.size());
      if (is_new_host) telemetry.devices.push_back({record.hostname});
      CollectiveRecord& collective =
          telemetry.collectives.emplace_back(std::move(record.collective));
      collective.communicator = group->second;
      collective.host = host->second;
      collective.start += 1_us * (record.origin_us - origin);
      collective.end += 1_us * (record.origin_us - origin);
      if (record.origin_us != 0) telemetry.collectives_are_timed = false;
    }
    const auto key = [](const CollectiveRecord& record) {
      return std::tie(record.communicator, record.sequence, record.operation, record.rank);
    };
    std::vector<CollectiveRecord>& all = telemetry.collectives;
    std::ranges::stable_sort(all, {}, key);
    all.erase(std::unique(all.begin(), all.end(),
                          [&](const auto& a, const auto& b) { return key(a) == key(b); }),
              all.end());
  }

  std::string name_;
  fs::path listed_;
  std::size_t read_ = 0;
  std::set<fs::path> visited_;  // symbolic links may form a loop
  std::vector<Snapshot> snapshots_;
  std::vector<InspectorRecord> records_;
  std::size_t inspector_logs_ = 0;
  SeriesSet series_;
  Where series_from_;
  std::vector<UnreadPart> unread_;
  std::vector<std::string> notes_;
};

}  // namespace

Collected collect_telemetry(const std::vector<std::string>& sources, std::optional<Time> interval,
                            const PrometheusQuery* server) {
  if (sources.empty() && server == nullptr) {
    refuse({}, "there is nothing to read; give {}", kKnownSources);
  }
  Collector collector;
  for (const std::string& source : sources) {
    std::error_code unreadable;
    const std::size_t equals =
        fs::exists(source, unreadable) ? std::string::npos : source.find('=');
    // It is not repeated, as it may hold a password.
    if (is_web_address(source)) refuse({}, "a URL is no path; give it after --prometheus");
    const bool is_named = equals != std::string::npos;
    if (is_named || !holds_telemetry(source)) {
      collector.add(is_named ? source.substr(equals + 1) : source,
                    is_named ? source.substr(0, equals) : "");
      continue;
    }
    if (sources.size() > 1 || interval || server != nullptr) {
      refuse(Where(printable(source)),
             "a simulation's telemetry is whole and has its own times; give it alone");
    }
    std::vector<std::string> notes;
    Telemetry telemetry = read_telemetry(source, notes);
    return of_simulation(std::move(telemetry), notes);
  }
  if (server != nullptr) collector.add(*server);
  return collector.finish(interval);
}

}  // namespace weft
