#include "telemetry/counters/identity.hpp"

#include <algorithm>
#include <set>

#include "core/tally.hpp"

namespace weft {
namespace {

struct PortReading {
  Snapshot* snapshot;
  PortDump* port;
  std::string file;  ///< its path, less the folders that all files share
  PlaceName place;
  bool has_own_host = false;
};
using Alike = std::vector<PortReading*>;

/// How many folders at their start all the paths have in common.
std::ptrdiff_t shared_depth(const std::vector<Snapshot>& snapshots) {
  const std::filesystem::path first = snapshots[0].path.parent_path();
  std::ptrdiff_t depth = std::distance(first.begin(), first.end());
  for (const Snapshot& snapshot : snapshots) {
    const std::filesystem::path folder = snapshot.path.parent_path();
    const auto parting = std::mismatch(first.begin(), first.end(), folder.begin(), folder.end());
    depth = std::min(depth, std::distance(first.begin(), parting.first));
  }
  return depth;
}

/// In a copy of sysfs, the folders from the device's on say nothing of the host.
std::string own_part(const std::filesystem::path& path, std::ptrdiff_t depth,
                     const std::string& device) {
  std::filesystem::path own;
  for (const std::filesystem::path& part : path) {
    if (part == device) break;
    if (depth-- <= 0) own /= part;
  }
  return own.string();
}

/// Counters only rise, so a fall shows another port, or else a reset.
bool any_counter_fell(const Alike& readings) {
  for (std::size_t index = 1; index < readings.size(); ++index) {
    const std::map<Metric, CounterValue> before = readings[index - 1]->port->metrics();
    for (const auto& [metric, value] : readings[index]->port->metrics()) {
      if (info(metric).type == MetricInfo::Type::counter && before.contains(metric) &&
          value.count < before.at(metric).count) {
        return true;
      }
    }
  }
  return false;
}

template <class Key>
std::size_t distinct(const Alike& readings, Key key) {
  std::set<decltype(key(*readings[0]))> keys;
  for (const PortReading* reading : readings) keys.insert(key(*reading));
  return keys.size();
}

std::size_t files_of(const Alike& readings) {
  return distinct(readings, [](const PortReading& one) { return one.snapshot->path; });
}

class PortIdentifier {
 public:
  PortIdentifier(std::vector<Snapshot>& snapshots, bool has_interval)
      : has_interval_(has_interval) {
    const std::ptrdiff_t depth = shared_depth(snapshots);
    const auto place_of = [depth](const Snapshot& one) {
      return place_named_by(own_part(one.path, depth, "/"));
    };
    // A shell and a folder both list "after" before "before".
    std::ranges::stable_sort(snapshots, {}, [&](const auto& one) { return place_of(one).order; });
    for (Snapshot& snapshot : snapshots) {
      for (PortDump& port : snapshot.dump.ports) {
        if (!snapshot.name.empty()) port.host = snapshot.name;
        const bool is_known = !port.host.empty() || port.is_fabric_wide;
        if (is_known && !port.is_unnamed && (port.clock || port.is_fabric_wide)) continue;
        const std::string file = own_part(snapshot.path, depth, port.device);
        const PlaceName place = place_named_by(file);
        port.name_after("", place);
        readings_.push_back({&snapshot, &port, file, place, is_known});
      }
    }
  }

  std::vector<std::string> identify() && {
    if (!are_snapshots_by_interval()) {
      for (const Alike& alike : groups()) name_after_files(alike);
    }
    for (const Alike& alike : groups()) part_repeats(alike);
    for (const Alike& alike : groups()) part_files(alike);
    std::vector<std::string> notes;
    if (!named_.empty()) {
      notes.push_back(fmt::format(
          "Taken for different nodes, by their files' names: {}. If they are snapshots of one, "
          "give each as NAME=PATH with the same NAME",
          some_of({named_.begin(), named_.end()})));
    }
    if (!repeating_.empty()) {
      notes.push_back(fmt::format(
          "The readings in {} do not say which port they are of, so each is taken for another: "
          "#2, #3 and so on. If they are snapshots of one, give --interval",
          some_of({repeating_.begin(), repeating_.end()})));
    }
    return notes;
  }

 private:
  /// The readings of one tool that so far seem to be of one port.
  std::vector<Alike> groups() {
    std::map<std::array<std::string, 5>, Alike> by_port;
    for (PortReading& reading : readings_) {
      const PortDump& port = *reading.port;
      by_port[{port.host, port.device, port.port, port.table, reading.snapshot->dump.tool}]
          .push_back(&reading);
    }
    std::vector<Alike> all;
    all.reserve(by_port.size());
    for (auto& [port, alike] : by_port) all.push_back(std::move(alike));
    return all;
  }

  static std::size_t labels_of(const Alike& alike) {
    return distinct(alike, [](const PortReading& one) { return one.place.label; });
  }

  /// `--interval` says that some are snapshots. If the names would leave none, the names are wrong.
  bool are_snapshots_by_interval() {
    const std::vector<Alike> all = groups();
    return has_interval_ && std::ranges::all_of(all, [](const Alike& alike) {
             return alike.size() == 1 ||
                    (!alike[0]->has_own_host && labels_of(alike) == files_of(alike) &&
                     files_of(alike) > 1 && !any_counter_fell(alike));
           });
  }

  void name_after_files(const Alike& alike) {
    if (alike[0]->has_own_host) return;
    const bool differ = labels_of(alike) > 1;
    for (const PortReading* reading : alike) {
      if (differ || reading->place.names_host()) reading->port->host = reading->place.label;
      if (differ && !reading->place.label.empty()) named_.insert(reading->place.label);
    }
  }

  /// A loop over ports prints just what a loop over time does.
  void part_repeats(const Alike& alike) {
    std::map<std::filesystem::path, Alike> by_file;
    for (PortReading* reading : alike) by_file[reading->snapshot->path].push_back(reading);
    for (const auto& [path, repeats] : by_file) {
      const PortReading& first = *repeats[0];
      if (repeats.size() == 1 || (first.has_own_host && !first.port->is_unnamed)) continue;
      const bool is_timed =
          (has_interval_ && by_file.size() == 1) ||
          std::ranges::all_of(repeats, [](const auto* one) { return one->snapshot->tells_time; });
      if ((is_timed || !first.port->is_unnamed) && !any_counter_fell(repeats)) continue;
      if (has_interval_ && by_file.size() == 1 && !first.port->is_unnamed) continue;
      for (std::size_t index = 1; index < repeats.size(); ++index) {
        repeats[index]->port->port += fmt::format("#{}", index + 1);
      }
      repeating_.insert(first.file);
    }
  }

  /// Names such as 1.txt and 2.txt may count hosts as well as moments, unless the user lists them.
  void part_files(const Alike& alike) {
    const bool is_stated = std::ranges::all_of(alike, [](const PortReading* one) {
      return one->has_own_host || one->place.tells_time ||
             (one->snapshot->is_listed && one->place.label.empty());
    });
    if (is_stated || has_interval_ || files_of(alike) == 1 || !any_counter_fell(alike)) return;
    for (const PortReading* reading : alike) {
      reading->port->host = std::filesystem::path(reading->file).replace_extension().string();
      named_.insert(reading->port->host);
    }
  }

  bool has_interval_;
  std::vector<PortReading> readings_;
  std::set<std::string> named_;
  std::set<std::string> repeating_;
};

}  // namespace

std::vector<std::string> identify_ports(std::vector<Snapshot>& snapshots, bool has_interval) {
  if (snapshots.empty()) return {};
  return PortIdentifier(snapshots, has_interval).identify();
}

}  // namespace weft
