#include "telemetry/counters/snapshots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"

namespace weft {
namespace {

struct TimedValue {
  CounterValue value;
  const Snapshot* snapshot;
};
using History = std::vector<TimedValue>;

struct PortHistory {
  std::string node;
  std::string port;
  bool is_switch = false;
  Rate nominal = {};
  /// By metric, then by the tool and table that gave it.
  std::map<Metric, std::map<std::string, History>> sources = {};
  std::map<Metric, History> metrics = {};
};

bool is_counter(Metric metric) { return info(metric).type == MetricInfo::Type::counter; }

std::int64_t clamped(Count count) { return static_cast<std::int64_t>(std::min(count, 4e18L)); }

std::pair<std::string, std::string> place_of(const Snapshot& snapshot, const PortDump& port) {
  const std::string& host = snapshot.name.empty() ? port.host : snapshot.name;
  if (!host.empty()) return {host, port.device.empty() ? port.port : port.device + '/' + port.port};
  if (!port.device.empty()) return {port.device, port.port};
  return {port.is_switch ? "switch" : "nic", port.port};
}

/// A tool's clock orders its snapshots. mlxlink's runs from the last clear, so a reset sets it
/// back.
bool has_wall_clock(const History& history) {
  static constexpr double kYear2000 = 946'684'800;
  return std::ranges::all_of(
      history, [](const TimedValue& one) { return one.snapshot->dump.clock > kYear2000; });
}

std::vector<PortHistory> gather_histories(const std::vector<Snapshot>& snapshots) {
  std::vector<PortHistory> ports;
  std::map<std::pair<std::string, std::string>, std::size_t> index_of;
  for (const Snapshot& snapshot : snapshots) {
    for (const PortDump& dump : snapshot.dump.ports) {
      const auto [entry, is_new] = index_of.try_emplace(place_of(snapshot, dump), ports.size());
      if (is_new) ports.push_back({entry->first.first, entry->first.second, dump.is_switch});
      PortHistory& port = ports[entry->second];
      port.nominal = std::max(port.nominal, dump.nominal);
      for (const auto& [metric, value] : dump.metrics()) {
        port.sources[metric][snapshot.dump.tool + dump.table].push_back({value, &snapshot});
      }
    }
  }
  for (PortHistory& port : ports) {
    for (const auto& [metric, sources] : port.sources) {
      const auto merit = [](const auto& source) {
        const CounterValue& last = source.second.back().value;
        return std::tuple(!last.saturated, source.second.size(), last.count);
      };
      History& best = port.metrics[metric];
      best = std::ranges::max_element(sources, {}, merit)->second;
      if (has_wall_clock(best)) {
        std::ranges::stable_sort(best, {},
                                 [](const TimedValue& one) { return one.snapshot->dump.clock; });
      }
    }
  }
  return ports;
}

/// Nothing if the times do not rise by enough to trust: a copy gives all files the same time.
template <class Clock>
std::vector<Time> times_by(const History& history, double least_step, Clock clock) {
  std::vector<Time> times = {Time{}};
  for (std::size_t i = 1; i < history.size(); ++i) {
    const double step = clock(*history[i].snapshot) - clock(*history[i - 1].snapshot);
    if (!(step >= least_step && step <= (limits::kHorizon - times.back()) / 1_s)) return {};
    times.push_back(times.back() + (1_s).scaled(step));
  }
  return times;
}

class Merger {
 public:
  Merger(const std::vector<Snapshot>& snapshots, std::optional<Time> interval)
      : ports_(gather_histories(snapshots)) {
    const History* longest = nullptr;
    for (const PortHistory& port : ports_) {
      for (const auto& [metric, history] : port.metrics) {
        if (longest == nullptr || history.size() > longest->size()) longest = &history;
      }
    }
    lone_.times = {Time{}};
    if (longest != nullptr && longest->size() > 1) set_times(*longest, interval);
    if (interval && series_.times.empty()) {
      refuse(Where("--interval"),
             "no counter was read twice; add a second snapshot, or leave it out");
    }
  }

  Collected finish() {
    for (const PortHistory& port : ports_) add_port(port);
    note("were reset between snapshots, and count from 0 again", reset_);
    note("are saturated, so their counts are only the least that they can be; clear them",
         saturated_);
    note(
        "were read at other times than the rest, so their rates are off; give each node on its own",
        out_of_step_);
    if (!series_.ports.empty()) result_.parts.push_back(std::move(series_));
    if (!lone_.ports.empty() || result_.parts.empty()) result_.parts.push_back(std::move(lone_));
    return std::move(result_);
  }

 private:
  void set_times(const History& history, std::optional<Time> interval) {
    std::vector<Time>& times = series_.times;
    const char* source = "the files' own clock";
    times = times_by(history, 1e-3, [](const Snapshot& one) { return one.dump.clock.value_or(0); });
    is_clocked_ = !times.empty() && !interval;
    if (times.empty()) {
      source = "the times at which the files were written";
      times = times_by(history, 1, [](const Snapshot& one) { return one.modified; });
    }
    const bool is_timed = interval || !times.empty();
    if (interval || times.empty()) {
      source = "--interval";
      if (interval.value_or(1_s).real() * static_cast<double>(history.size()) >
          limits::kHorizon.real()) {
        refuse(Where("--interval"), "the snapshots would span over 30 days; give fewer");
      }
      times.clear();
      for (std::int64_t i = 0; i < std::ssize(history); ++i) {
        times.push_back(interval.value_or(1_s) * i);
      }
    }
    if (is_timed) result_.span = times.back();
    result_.notes.push_back(
        fmt::format("{} snapshots of the same ports, {}. If they are of different nodes, give each "
                    "as NAME=PATH",
                    history.size(),
                    is_timed ? fmt::format("over {} by {}", rounded(times.back()), source)
                             : "at unknown times, so there are counts but no rates; --interval "
                               "gives the time between them"));
  }

  static PortIndex place(const PortHistory& port, Rate rate, Telemetry& part,
                         std::map<std::string, DeviceIndex>& devices) {
    const auto [device, is_new] = devices.try_emplace(port.node, part.devices.size());
    if (is_new) part.devices.push_back({port.node, port.is_switch ? 1 : 0});
    if (part.ports.empty() || part.ports.back().device != device->second ||
        part.ports.back().name != port.port) {
      part.ports.push_back({device->second, port.port, rate});
    }
    return static_cast<PortIndex>(part.ports.size() - 1);
  }

  /// One set of times serves all ports, which holds if they were all read alike.
  bool is_in_step(const History& history) const {
    if (history.size() != series_.times.size()) return false;
    if (!has_wall_clock(history) || !is_clocked_) return true;
    const double own = *history.back().snapshot->dump.clock - *history[0].snapshot->dump.clock;
    return std::abs(own / (*result_.span / 1_s) - 1) <= 0.1;
  }

  /// Gives how far a counter rose. A port that the last snapshots lack keeps its last value.
  std::int64_t add_series(const PortHistory& port, Metric metric, const History& history) {
    const PortIndex index =
        place(port, result_.span ? port.nominal : Rate{}, series_, series_devices_);
    std::vector<std::int64_t> values;
    Count risen = 0;
    for (std::size_t i = 0; i < history.size(); ++i) {
      const Count now = history[i].value.count;
      const Count before = history[i == 0 ? 0 : i - 1].value.count;
      if (now < before && is_counter(metric)) reset_.push_back(name(port, metric));
      risen += now < before ? now : now - before;
      values.push_back(clamped(is_counter(metric) ? risen : now));
    }
    if (result_.span && is_counter(metric) && !is_in_step(history)) {
      out_of_step_.push_back(name(port, metric));
    }
    values.resize(series_.times.size(), values.back());
    const bool needs_time =
        metric == Metric::rx_pause_duration || metric == Metric::tx_pause_duration;
    if (result_.span || !needs_time) {
      std::ranges::copy(values, series_[metric].edit(index, values.size()).begin());
    }
    return values.back();
  }

  void add_lone(const PortHistory& port, Metric metric) {
    const auto found = port.metrics.find(metric);
    if (found == port.metrics.end()) return;
    const PortIndex index = place(port, port.nominal, lone_, lone_devices_);
    lone_[metric].edit(index, 1)[0] = clamped(found->second.back().value.count);
  }

  void add_port(const PortHistory& port) {
    if (port.metrics.empty()) return;
    PortTotals& totals = result_.ports.emplace_back(PortTotals{port.node, port.port});
    bool has_lone = false;
    for (const auto& [metric, history] : port.metrics) {
      const CounterValue& last = history.back().value;
      totals.totals.push_back({metric,
                               static_cast<std::uint64_t>(std::min<Count>(last.count, UINT64_MAX)),
                               last.saturated});
      if (last.saturated) saturated_.push_back(name(port, metric));
      // One that was full all along shows no rise, which must not pass for calm.
      if (history.size() == 1 || (history[0].value.saturated && last.saturated)) {
        add_lone(port, metric);
        has_lone = true;
      } else if (const std::int64_t risen = add_series(port, metric, history); is_counter(metric)) {
        totals.totals.back().rise = risen;
      }
    }
    if (!has_lone) return;
    // Errors are judged against the traffic of the same time.
    for (const Metric metric : {Metric::rx_bytes, Metric::rx_packets, Metric::tx_packets}) {
      add_lone(port, metric);
    }
  }

  static std::string name(const PortHistory& port, Metric metric) {
    return fmt::format("{} of {} port {}", info(metric).name, port.node, port.port);
  }

  void note(const char* what, std::vector<std::string> counters) {
    constexpr std::size_t kShown = 3;
    if (counters.empty()) return;
    const std::size_t all = counters.size();
    counters.resize(std::min(all, kShown));
    result_.notes.push_back(
        fmt::format("These counters {}: {}{}", what, fmt::join(counters, ", "),
                    all > kShown ? fmt::format(" and {} more", all - kShown) : ""));
  }

  std::vector<PortHistory> ports_;
  Collected result_;
  Telemetry series_;
  Telemetry lone_;
  std::map<std::string, DeviceIndex> series_devices_;
  std::map<std::string, DeviceIndex> lone_devices_;
  std::vector<std::string> reset_;
  std::vector<std::string> saturated_;
  std::vector<std::string> out_of_step_;
  bool is_clocked_ = false;
};

}  // namespace

Collected merge_snapshots(const std::vector<Snapshot>& snapshots, std::optional<Time> interval) {
  return Merger(snapshots, interval).finish();
}

}  // namespace weft
