// Reads a telemetry folder back, and checks that it is whole.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/spelling.hpp"
#include "io/csv.hpp"
#include "io/json.hpp"
#include "io/text_out.hpp"
#include "telemetry/folder/folder.hpp"
#include "telemetry/folder/inspector.hpp"
#include "telemetry/folder/tables.hpp"
#include "telemetry/readings.hpp"

namespace weft {
namespace {

constexpr const char* kManifest = "manifest.json";

SourceFile read_own(const std::filesystem::path& path) {
  return SourceFile::read(path, {}, SourceFile::NoBreakSpaces::kept);
}

class FolderReader {
 public:
  FolderReader(std::filesystem::path folder, std::vector<std::string>& notes)
      : folder_(std::move(folder)), notes_(notes) {}

  Telemetry read() {
    read_manifest();
    read_devices();
    read_cabling();
    for (const SampleTable table : kSampleTables) read_samples(table);
    read_events();
    read_collectives();
    note_missing_rows(kEventsFile, telemetry_.events.size());
    note_missing_rows(kInspectorFile, telemetry_.collectives.size());
    return std::move(telemetry_);
  }

 private:
  /// Which of a port's samples a table has given.
  struct Given {
    std::vector<bool> samples;
    std::size_t count = 0;
  };

  Where file(const char* name) const { return Where(printable((folder_ / name).string())); }

  void read_manifest() {
    const Where where = file(kManifest).at_line(1);
    const auto whole = [&where](const ParsedJson& number) {
      if (std::abs(number.get<double>()) > 9e18) {
        refuse(where, "{} is too large; copy the folder again", number.dump());
      }
      return number.get<std::int64_t>();
    };
    const auto members = [&whole](const ParsedJson& number) {
      return static_cast<std::uint32_t>(std::clamp<std::int64_t>(whole(number), 0, limits::kHosts));
    };
    const auto take = [&](const ParsedJson& manifest) {
      if (const std::int64_t format = whole(manifest.at("format")); format != kTelemetryFormat) {
        refuse(where, "this telemetry is in format {}, and this weft reads {}; use a newer weft",
               format, kTelemetryFormat);
      }
      manifest.at("settings").get_to(telemetry_.settings);
      if (manifest.value("partial", false)) {
        notes_.emplace_back("The run was interrupted, so this is only its beginning");
      }
      if (manifest.contains("rows")) {
        for (const auto& rows : manifest["rows"].items()) {
          rows_written_[rows.key()] = whole(rows.value());
        }
      }
      for (const auto& time : manifest.at("times_ps")) {
        add_time(where, Time(whole(time)));
      }
      for (const auto& group : manifest.at("communicators")) {
        telemetry_.communicators.push_back(
            {group.at("name"), members(group.at("ranks")), members(group.at("servers"))});
      }
      for (const Metric metric : all_metrics()) {
        const auto listed = manifest.at("metrics").find(info(metric).name);
        if (listed == manifest.at("metrics").end()) continue;
        telemetry_[metric].covers_all = listed->at("all_ports").get<bool>();
      }
    };
    if (const auto error = read_json(read_own(folder_ / kManifest).text, take)) {
      refuse(where, "this is no manifest of weft's telemetry ({}); copy the folder again",
             printable(error->what.substr(0, 200)));
    }
    if (telemetry_.times.empty()) refuse(where, "times_ps is empty; copy the folder again");
  }

  void add_time(const Where& where, Time time) {
    const Time before = telemetry_.times.empty() ? Time(-1) : telemetry_.times.back();
    if (time <= before || time > limits::kHorizon) {
      refuse(where, "times_ps has {} out of place; they must rise from 0 to 30 days at most",
             time.count());
    }
    samples_.emplace(microseconds_text(time), telemetry_.times.size());
    telemetry_.times.push_back(time);
  }

  void read_devices() {
    CsvTable rows(folder_ / "devices.csv", {"node", "tier", "plane"});
    const auto small = [](std::int64_t count) {
      return static_cast<int>(std::min(count, limits::kSwitches));
    };
    std::optional<std::size_t> job;
    const auto on_row = [&] {
      if (!devices_.emplace(rows[0], telemetry_.devices.size()).second) {
        throw BadText(in_quotes(rows[0]) + " is listed twice; remove one");
      }
      telemetry_.devices.push_back({rows[0], small(rows.count(1))});
      if (!rows[2].empty()) telemetry_.devices.back().plane = small(rows.count(2));
      if (job && !rows.at(*job).empty()) telemetry_.devices.back().job = small(rows.count_at(*job));
    };
    rows.read(on_row, [&] { job = rows.find_column("job"); });
    ports_.resize(telemetry_.devices.size());
  }

  void read_cabling() {
    const std::vector<std::string> columns = {"node", "port",      "rate_bps",
                                              "peer", "peer_port", "delay_ps"};
    CsvTable ends(folder_ / "cabling.csv", columns);
    ends.read([&] {
      const DeviceIndex device = find_device(ends[0]);
      if (!ports_[device].emplace(ends[1], telemetry_.ports.size()).second) {
        throw BadText("this port is listed twice; remove one");
      }
      telemetry_.ports.push_back({device,
                                  ends[1],
                                  Rate(ends.count(2)),
                                  {},
                                  std::min(Time(ends.count(5)), limits::kDuration)});
    });
    CsvTable peers(folder_ / "cabling.csv", columns);
    peers.read([&] {
      if (peers[3].empty()) return;
      const PortIndex near = find_port(peers[0], peers[1]);
      const PortIndex far = find_port(peers[3], peers[4]);
      for (const auto& [port, peer] : {std::pair(near, far), std::pair(far, near)}) {
        if (telemetry_.ports[port].peer.value_or(peer) != peer) {
          throw BadText("an earlier row gives an end of this cable another peer; correct one");
        }
        telemetry_.ports[port].peer = peer;
      }
    });
  }

  void read_samples(SampleTable table) {
    if (table == SampleTable::hosts && !telemetry_[Metric::steps].covers_all) return;
    std::vector<std::string> required = {"time_us", "node", "port"};
    for (const Metric metric : all_metrics()) {
      if (table_of(metric) == table && telemetry_[metric].covers_all) {
        required.emplace_back(info(metric).name);
      }
    }
    CsvTable rows(folder_ / file_of(table), required);
    std::vector<std::pair<Metric, std::size_t>> columns;
    std::vector<Given> given(telemetry_.ports.size());
    const auto on_header = [&] {
      for (const Metric metric : all_metrics()) {
        const auto column = rows.find_column(info(metric).name);
        if (column && table_of(metric) == table) columns.emplace_back(metric, *column);
      }
    };
    const auto on_row = [&] {
      const PortIndex port = find_port(rows[1], rows[2]);
      const std::size_t sample = find_sample(rows[0]);
      given[port].samples.resize(telemetry_.times.size());
      if (given[port].samples[sample]) throw BadText("this sample is given twice; remove one");
      given[port].samples[sample] = true;
      ++given[port].count;
      for (const auto& [metric, column] : columns) {
        if (rows.at(column).empty() && !telemetry_[metric].covers_all) continue;
        store(metric, port, sample, rows.count_at(column));
      }
    };
    rows.read(on_row, on_header);
    check_whole(table, given);
  }

  void check_whole(SampleTable table, const std::vector<Given>& given) {
    std::size_t rows = 0;
    for (PortIndex index = 0; index < given.size(); ++index) {
      rows += given[index].count;
      if (given[index].count == 0 || given[index].count == telemetry_.times.size()) continue;
      const DevicePort& port = telemetry_.ports[index];
      refuse(file(file_of(table)), "{} {} has {} of the {} samples; is the file cut short?",
             printable(telemetry_.devices[port.device].name), printable(port.name),
             given[index].count, telemetry_.times.size());
    }
    note_missing_rows(file_of(table), rows);
  }

  /// Not refused, as a user may take rows out to see what the rest shows.
  void note_missing_rows(const char* name, std::size_t rows) {
    const std::int64_t written = rows_written_[name];
    if (std::cmp_greater_equal(rows, written)) return;
    notes_.push_back(
        fmt::format("{} has {} of the {} rows that weft wrote, and the rest count as idle. Unless "
                    "you took them out, copy it again",
                    name, rows, written));
  }

  void store(Metric metric, PortIndex port, std::size_t sample, std::int64_t value) {
    Series& series = telemetry_[metric];
    if (series.of(port).empty()) {
      const std::int64_t resting = resting_value(metric, telemetry_.ports[port]);
      if (series.covers_all && value == resting) return;
      std::ranges::fill(series.edit(port, telemetry_.times.size()), resting);
    }
    series.edit(port, telemetry_.times.size())[sample] = value;
  }

  void read_events() {
    std::vector<std::string> kinds(kEventKinds);
    for (std::size_t i = 0; i < kinds.size(); ++i) kinds[i] = name_of(static_cast<Event::What>(i));
    CsvTable rows(folder_ / kEventsFile, {"time_us", "event", "node", "port"});
    rows.read([&] {
      const auto kind = std::ranges::find_if(
          kinds, [&](const std::string& name) { return same_name(name, rows[1]); });
      if (kind == kinds.end()) {
        throw BadText(in_quotes(rows[1]) + " is no event; " + suggest(rows[1], kinds));
      }
      Event event{parse_offset(rows[0], "us"), static_cast<Event::What>(kind - kinds.begin()),
                  find_device(rows[2])};
      if (!rows[3].empty()) event.port = find_port(rows[2], rows[3]);
      telemetry_.events.push_back(event);
    });
    std::ranges::stable_sort(telemetry_.events, {}, &Event::at);
  }

  void read_collectives() {
    const std::filesystem::path log = folder_ / kInspectorFile;
    if (!std::filesystem::exists(log)) return;
    std::unordered_map<std::string, std::uint32_t> groups;
    for (std::uint32_t i = 0; i < telemetry_.communicators.size(); ++i) groups[inspector_id(i)] = i;
    bool cut_short = false;
    for (auto& record : read_inspector_log(read_own(log), cut_short)) {
      if (!groups.contains(record.id) || !devices_.contains(record.hostname)) {
        refuse(record.where, "this record is of another run; remove it");
      }
      record.collective.communicator = groups[record.id];
      record.collective.host = devices_[record.hostname];
      telemetry_.collectives.push_back(std::move(record.collective));
    }
    if (cut_short) refuse(file(kInspectorFile), "it ends within a record; copy the folder again");
    std::ranges::stable_sort(telemetry_.collectives, {}, [](const CollectiveRecord& record) {
      return std::tuple(record.communicator, record.sequence, record.rank);
    });
  }

  DeviceIndex find_device(const std::string& name) const {
    const auto found = devices_.find(name);
    if (found == devices_.end()) throw BadText(in_quotes(name) + " is not in devices.csv; add it");
    return found->second;
  }

  PortIndex find_port(const std::string& device, const std::string& name) const {
    const auto& ports = ports_[find_device(device)];
    const auto found = ports.find(name);
    if (found != ports.end()) return found->second;
    throw BadText(fmt::format("{} has no port {} in cabling.csv; add it", printable(device),
                              in_quotes(name)));
  }

  std::size_t find_sample(const std::string& text) const {
    auto found = samples_.find(text);
    if (found == samples_.end()) found = samples_.find(microseconds_text(parse_offset(text, "us")));
    if (found != samples_.end()) return found->second;
    throw BadText(in_quotes(text) + " is none of the manifest's times; keep all its digits");
  }

  std::filesystem::path folder_;
  std::vector<std::string>& notes_;
  Telemetry telemetry_;
  std::map<std::string, std::int64_t> rows_written_;  // by file; older manifests have none
  std::unordered_map<std::string, std::size_t> samples_;
  std::unordered_map<std::string, DeviceIndex> devices_;
  std::vector<std::map<std::string, PortIndex>> ports_;
};

bool is_telemetry_folder(const std::filesystem::path& folder) {
  std::error_code unreadable;
  return std::filesystem::exists(folder / kManifest, unreadable) ||
         std::filesystem::exists(folder / "cabling.csv", unreadable);
}

}  // namespace

bool holds_telemetry(const std::filesystem::path& folder) {
  return is_telemetry_folder(folder) || is_telemetry_folder(folder / "telemetry");
}

Telemetry read_telemetry(const std::filesystem::path& folder, std::vector<std::string>& notes) {
  const std::filesystem::path inner = folder / "telemetry";
  return FolderReader(is_telemetry_folder(inner) ? inner : folder, notes).read();
}

}  // namespace weft
