#include "telemetry/counters/snapshots.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"

namespace weft {
namespace {

struct TimedValue {
  CounterValue value;
  std::optional<double> clock;
  double modified;
};
using History = std::vector<TimedValue>;

struct PortHistory {
  std::string node;
  std::string port;
  bool is_switch = false;
  std::string guid = {};
  Rate nominal = {};
  /// By metric, then by the tool and table that gave it.
  std::map<Metric, std::map<std::string, History>> sources = {};
  std::map<Metric, History> metrics = {};
};

bool is_counter(Metric metric) { return info(metric).type == MetricInfo::Type::counter; }

std::int64_t clamped(Count count) { return static_cast<std::int64_t>(std::min(count, 4e18L)); }

std::pair<std::string, std::string> place_of(const PortDump& port) {
  if (!port.host.empty()) {
    return {port.host, port.device.empty() ? port.port : port.device + '/' + port.port};
  }
  if (!port.device.empty()) return {port.device, port.port};
  return {port.is_switch ? "switch" : "nic", port.port};
}

/// A tool's clock orders its snapshots. mlxlink's runs from the last clear, so a reset sets it
/// back.
bool has_wall_clock(const History& history) {
  static constexpr double kYear2000 = 946'684'800;
  return std::ranges::all_of(history, [](const TimedValue& one) { return one.clock > kYear2000; });
}

/// Of the tools that gave a metric, takes the one that tells the most.
void choose_sources(PortHistory& port) {
  std::string corrected_by;
  for (const auto& [metric, sources] : port.sources) {
    const auto merit = [](const auto& source) {
      const CounterValue& last = source.second.back().value;
      return std::tuple(!last.saturated, source.second.size(), last.count);
    };
    auto source = std::ranges::max_element(sources, {}, merit);
    if (metric == Metric::fec_corrected_bits) corrected_by = source->first;
    // A ratio needs both its counts from one tool.
    if (metric == Metric::rx_bits && sources.contains(corrected_by)) {
      source = sources.find(corrected_by);
    }
    History& best = port.metrics[metric] = source->second;
    if (has_wall_clock(best)) std::ranges::stable_sort(best, {}, &TimedValue::clock);
  }
}

std::vector<PortHistory> gather_histories(const std::vector<Snapshot>& snapshots) {
  std::vector<PortHistory> ports;
  std::map<std::pair<std::string, std::string>, std::size_t> index_of;
  for (const Snapshot& snapshot : snapshots) {
    for (const PortDump& dump : snapshot.dump.ports) {
      const auto [entry, is_new] = index_of.try_emplace(place_of(dump), ports.size());
      if (is_new) ports.push_back({entry->first.first, entry->first.second, dump.is_switch});
      PortHistory& port = ports[entry->second];
      if (!dump.guid.empty()) port.guid = dump.guid;
      port.nominal = std::max(port.nominal, dump.nominal);
      for (const auto& [metric, value] : dump.metrics()) {
        History& history = port.sources[metric][snapshot.dump.tool + dump.table];
        if (dump.is_momentary) history.clear();
        history.push_back(
            {value, dump.clock ? dump.clock : snapshot.dump.clock, snapshot.modified});
      }
    }
  }
  for (PortHistory& port : ports) choose_sources(port);
  return ports;
}

/// Nothing if the times do not rise by enough to trust: a copy gives all files the same time.
template <class Clock>
std::vector<Time> times_by(const History& history, double least_step, Clock clock) {
  std::vector<Time> times = {Time{}};
  for (std::size_t i = 1; i < history.size(); ++i) {
    const double step = clock(history[i]) - clock(history[i - 1]);
    if (!(step >= least_step && step <= (limits::kHorizon - times.back()) / 1_s)) return {};
    times.push_back(times.back() + (1_s).scaled(step));
  }
  return times;
}

/// The clocks of the longest history, and those of others that lie apart from them. Empty unless
/// every series has a clock of its own that rises.
std::vector<double> common_clocks(const std::vector<PortHistory>& ports, const History& longest) {
  if (!has_wall_clock(longest)) return {};
  std::set<double> clocks;
  for (const TimedValue& one : longest) clocks.insert(*one.clock);
  const double reach =
      (*clocks.rbegin() - *clocks.begin()) / static_cast<double>(longest.size() - 1) / 2;
  for (const PortHistory& port : ports) {
    for (const auto& [metric, history] : port.metrics) {
      if (history.size() == 1) continue;
      if (!has_wall_clock(history) ||
          std::ranges::adjacent_find(history, {}, &TimedValue::clock) != history.end()) {
        return {};
      }
      for (const TimedValue& one : history) {
        const auto near = clocks.lower_bound(*one.clock - reach);
        if (near == clocks.end() || *near > *one.clock + reach) clocks.insert(*one.clock);
      }
    }
  }
  if (*clocks.rbegin() - *clocks.begin() > limits::kHorizon / 1_s) return {};
  return {clocks.begin(), clocks.end()};
}

/// A port's values at the common clocks. A counter rises evenly between its own samples, and keeps
/// all of its rise. A gauge's samples move to the nearest clock.
std::vector<std::int64_t> resampled(const std::vector<std::int64_t>& values, const History& history,
                                    const std::vector<double>& clocks, bool rises_evenly) {
  std::vector<std::int64_t> result;
  std::size_t next = 1;
  for (const double clock : clocks) {
    while (next + 1 < history.size() && *history[next].clock < clock) ++next;
    const double from = *history[next - 1].clock;
    const double share = std::clamp((clock - from) / (*history[next].clock - from), 0., 1.);
    const Count step = static_cast<Count>(values[next] - values[next - 1]);
    result.push_back(values[next - 1] +
                     static_cast<std::int64_t>(step * (rises_evenly ? share : std::round(share))));
  }
  result.front() = values.front();
  result.back() = values.back();
  return result;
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
    lone_.is_real = series_.is_real = true;
    if (longest != nullptr && longest->size() > 1) set_times(*longest, interval);
    if (interval && series_.times.empty()) {
      refuse(Where("--interval"),
             "no counter was read twice; add a second snapshot, or leave it out");
    }
  }

  Collected finish() {
    for (const PortHistory& port : ports_) add_port(port);
    note("show a link that is down, but no traffic ever, so their ports may be spare", spare_);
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
    const char* source = "their own clock";
    if (!interval) clocks_ = common_clocks(ports_, history);
    for (const double clock : clocks_) {
      times.push_back(1_us * std::llround((clock - clocks_[0]) * 1e6));
    }
    if (times.empty()) {
      times = times_by(history, 1e-3, [](const TimedValue& one) { return one.clock.value_or(0); });
    }
    if (times.empty()) {
      source = "the times at which the files were written";
      times = times_by(history, 1, [](const TimedValue& one) { return one.modified; });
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
    result_.notes.push_back(fmt::format(
        "{} snapshots of the same ports, {}{}", history.size(),
        is_timed ? fmt::format("over {} by {}", rounded(times.back()), source)
                 : "at unknown times, so there are counts but no rates; --interval "
                   "gives the time between them",
        clocks_.empty() ? ". If they are of different nodes, give each as NAME=PATH" : ""));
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
    if (!clocks_.empty()) values = resampled(values, history, clocks_, is_counter(metric));
    if (result_.span && is_counter(metric) && values.size() != series_.times.size()) {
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
    // Traffic that has filled its counter may be any amount, so it is no measure for errors.
    const bool is_measure =
        metric == Metric::rx_bytes || metric == Metric::rx_packets || metric == Metric::tx_packets;
    if (is_measure && found->second.back().value.saturated) return;
    lone_[metric].edit(index, 1)[0] = clamped(found->second.back().value.count);
  }

  void add_port(const PortHistory& port) {
    if (port.metrics.empty()) return;
    PortTotals& totals = result_.ports.emplace_back(PortTotals{port.node, port.port, port.guid});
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
        totals.totals.back().seconds = clocks_.empty() ? result_.span.value_or(Time{}) / 1_s
                                                       : *history.back().clock - *history[0].clock;
      }
    }
    if (port.metrics.contains(Metric::link_up) && highest(port, Metric::link_up) == 0 &&
        highest(port, Metric::tx_bytes) + highest(port, Metric::tx_packets) == 0) {
      spare_.push_back(name(port, Metric::link_up));
    }
    if (!has_lone) return;
    // Errors are judged against the traffic of the same time.
    for (const Metric metric : {Metric::rx_bytes, Metric::rx_packets, Metric::tx_packets}) {
      add_lone(port, metric);
    }
  }

  static Count highest(const PortHistory& port, Metric metric) {
    if (!port.metrics.contains(metric)) return 0;
    const auto count = [](const TimedValue& one) { return one.value.count; };
    return count(std::ranges::max(port.metrics.at(metric), {}, count));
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
  std::vector<std::string> spare_;
  std::vector<double> clocks_;
};

}  // namespace

void add_unlisted_ports(std::vector<Snapshot>& snapshots) {
  std::map<std::pair<std::string, std::string>, PortDump> later;
  for (auto snapshot = snapshots.rbegin(); snapshot != snapshots.rend(); ++snapshot) {
    Dump& dump = snapshot->dump;
    if (dump.zero_elsewhere.empty() || !snapshot->name.empty()) continue;
    auto unlisted = later;
    for (const PortDump& port : dump.ports) {
      unlisted.erase(place_of(port));
      later.emplace(place_of(port), port);
    }
    for (auto& [place, port] : unlisted) {
      port.raw.clear();
      for (const std::string& name : dump.zero_elsewhere) port.add(name, 0);
      dump.ports.push_back(std::move(port));
    }
  }
}

Collected merge_snapshots(const std::vector<Snapshot>& snapshots, std::optional<Time> interval) {
  return Merger(snapshots, interval).finish();
}

}  // namespace weft
