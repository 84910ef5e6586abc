#include "telemetry/counters/collected.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include "core/spelling.hpp"
#include "telemetry/counters/snapshots.hpp"
#include "telemetry/folder/folder.hpp"
#include "telemetry/folder/inspector.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

constexpr const char* kKnownSources =
    "weft's telemetry folder, sysfs counters, ethtool -S, perfquery, mlxlink --json, "
    "node_exporter's text, SONiC's COUNTERS_DB or NCCL Inspector's logs";

double modified_at(const fs::path& path) {
  return std::chrono::duration<double>(fs::last_write_time(path).time_since_epoch()).count();
}

/// Goes through what the user named, and recognises each file by its content.
class Collector {
 public:
  void add(const fs::path& path, const std::string& name) {
    name_ = name;
    const Where where(printable(path.string()));
    std::error_code unreadable;
    if (fs::is_directory(path, unreadable)) {
      const std::size_t before = read_;
      const std::size_t unread = unreadable_.size();
      add_folder(path, 0);
      if (read_ == before) {
        refuse(where, "there are no counters in this folder{}; give {}",
               unreadable_.size() > unread ? " (" + unreadable_[unread] + ')' : "", kKnownSources);
      }
    } else if (!add_file(SourceFile::read(path, {}))) {
      refuse(
          where.at_line(1), "these are no counters that weft knows; give {}",
          holds_telemetry(fs::absolute(path).parent_path()) ? "the whole folder" : kKnownSources);
    }
  }

  Collected finish(std::optional<Time> interval) {
    Collected collected = merge_snapshots(snapshots_, interval);
    add_collectives(collected);
    std::map<std::string, std::size_t> tools;
    for (const Snapshot& snapshot : snapshots_) ++tools[snapshot.dump.tool];
    if (!records_.empty()) tools["NCCL Inspector"] = read_ - snapshots_.size();
    std::string read;
    for (const auto& [tool, count] : tools) {
      read += fmt::format("{}{}{}", read.empty() ? "Read " : ", ", tool,
                          count > 1 ? fmt::format(" ({})", count) : "");
    }
    notes_.insert(notes_.begin(), read);
    note_left_out("it holds no counters that weft knows", skipped_);
    note_left_out("it cannot be read", unreadable_);
    collected.notes.insert(collected.notes.begin(), notes_.begin(), notes_.end());
    return collected;
  }

 private:
  void note_left_out(const char* why, const std::vector<std::string>& files) {
    if (files.empty()) return;
    notes_.push_back(
        fmt::format("Left out, as {}: {}{}", why, files[0],
                    files.size() > 1 ? fmt::format(", and {} more", files.size() - 1) : ""));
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
    // "before" precedes "after", so the time decides before the name.
    std::erase_if(entries, [&unreadable](const fs::path& entry) {
      return !fs::exists(entry, unreadable) || entry.filename().string().starts_with('.');
    });
    std::ranges::sort(entries, {},
                      [](const fs::path& entry) { return std::pair(modified_at(entry), entry); });
    for (const fs::path& entry : entries) {
      if (fs::is_directory(entry)) {
        add_folder(entry, depth + 1);
      } else if (const auto file = text_file(entry); file && !add_file(*file)) {
        skipped_.push_back(entry.string());
      }
    }
  }

  /// A folder of dumps may hold anything else. The notes name what was left out.
  std::optional<SourceFile> text_file(const fs::path& path) {
    try {
      if (fs::is_regular_file(path)) return SourceFile::read(path, {});
      skipped_.push_back(path.string());
    } catch (const InputError& problem) {
      unreadable_.emplace_back(problem.what());
    }
    return std::nullopt;
  }

  bool add_file(const SourceFile& file) {
    if (file.contains("\"coll_perf\"") || file.contains("\"p2p_perf\"")) {
      bool cut_short = false;
      std::vector<InspectorRecord> records = read_inspector_log(file, cut_short);
      if (cut_short) {
        notes_.push_back(file.path.string() + " ends within a record, which is left out");
      }
      std::ranges::move(records, std::back_inserter(records_));
      read_ += records.empty() ? 0U : 1U;
      return !records.empty();
    }
    // A support bundle may hold the output of several tools in one file.
    const std::size_t before = read_;
    for (const auto read : {read_sonic_counters, read_mlxlink, read_node_exporter,
                            read_sysfs_listing, read_perfquery, read_ethtool}) {
      std::optional<Dump> dump = read(file);
      if (!dump || std::ranges::all_of(
                       dump->ports, [](const PortDump& port) { return port.metrics().empty(); })) {
        continue;
      }
      add_dump(std::move(*dump), file.path);
    }
    return read_ > before;
  }

  void add_dump(Dump dump, const fs::path& path) {
    for (const std::string& note : dump.notes) notes_.push_back(path.string() + ": " + note);
    snapshots_.push_back({std::move(dump), name_, modified_at(path)});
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
  std::size_t read_ = 0;
  std::set<fs::path> visited_;  // symbolic links may form a loop
  std::vector<Snapshot> snapshots_;
  std::vector<InspectorRecord> records_;
  std::vector<std::string> skipped_;
  std::vector<std::string> unreadable_;  // why
  std::vector<std::string> notes_;
};

}  // namespace

Collected collect_telemetry(const std::vector<std::string>& sources, std::optional<Time> interval) {
  if (sources.empty()) refuse({}, "there is nothing to read; give {}", kKnownSources);
  Collector collector;
  for (const std::string& source : sources) {
    std::error_code unreadable;
    const std::size_t equals =
        fs::exists(source, unreadable) ? std::string::npos : source.find('=');
    const bool is_named = equals != std::string::npos;
    if (is_named || !holds_telemetry(source)) {
      collector.add(is_named ? source.substr(equals + 1) : source,
                    is_named ? source.substr(0, equals) : "");
      continue;
    }
    if (sources.size() > 1 || interval) {
      refuse(Where(printable(source)),
             "a simulation's telemetry is whole and has its own times; give it alone");
    }
    Collected collected;
    collected.is_simulated = true;
    const Telemetry& telemetry =
        collected.parts.emplace_back(read_telemetry(source, collected.notes));
    if (telemetry.times.size() > 1) {
      collected.span = telemetry.times.back() - telemetry.times.front();
    }
    return collected;
  }
  return collector.finish(interval);
}

}  // namespace weft
