#include "report/html/time_charts.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "settings/quantity_text.hpp"

namespace weft::report {
namespace {

constexpr std::size_t kMostIntervals = 250;
constexpr std::size_t kMostCurves = 6;
constexpr double kGbpsPerBytePerUs = 8e-3;

double highest(const Curve& curve) { return *std::ranges::max_element(curve.y); }

/// The ECN thresholds of the running configuration, where the queues come near them.
std::vector<Mark> marking_thresholds(const Telemetry& telemetry, double deepest) {
  std::vector<Mark> marks;
  for (const std::string end : {"min", "max"}) {
    const auto setting = telemetry.settings.find("switch.ecn." + end);
    if (setting == telemetry.settings.end()) continue;
    try {
      const double bytes = parse_bytes(setting->second).real();
      if (bytes < 2 * deepest && bytes > deepest / 50) marks.push_back({"ECN " + end, bytes});
    } catch (const BadText&) {
      continue;  // a word such as auto
    }
  }
  return marks;
}

}  // namespace

TimeCharts::TimeCharts(const Telemetry& telemetry, std::vector<Mark> marks, bool timed)
    : telemetry_(telemetry),
      marks_(std::move(marks)),
      intervals_(timed ? cut_record(telemetry, kMostIntervals) : std::vector<Interval>()) {}

Chart TimeCharts::chart(std::string title, Axis y, std::string note) const {
  return {
      .title = std::move(title),
      .x = {"Time", "us", false, in_us(telemetry_.times.front()), in_us(telemetry_.times.back())},
      .y = std::move(y),
      .x_marks = marks_,
      .note = std::move(note)};
}

Curve TimeCharts::curve(std::string name, std::vector<double> values) const {
  Curve made{.name = std::move(name), .y = std::move(values)};
  for (const Interval interval : intervals_) {
    made.x.push_back(in_us(telemetry_.times[interval.from] + length_of(telemetry_, interval) / 2));
  }
  return made;
}

void TimeCharts::add_rates(std::vector<double>& sums, std::span<const std::int64_t> row,
                           double factor) const {
  for (std::size_t i = 0; i < intervals_.size() && !row.empty(); ++i) {
    const auto count = static_cast<double>(row[intervals_[i].to] - row[intervals_[i].from]);
    sums[i] += count * factor / in_us(length_of(telemetry_, intervals_[i]));
  }
}

Chart TimeCharts::throughput() const {
  const Series& sent = telemetry_[Metric::tx_bytes];
  const auto at_host = [&](PortIndex port) {
    return telemetry_.devices[telemetry_.ports[port].device].is_host();
  };
  const bool hosts = std::ranges::any_of(sent.ports(), at_host);
  std::map<int, std::vector<double>> planes;
  for (const PortIndex port : sent.ports()) {
    if (hosts && !at_host(port)) continue;
    std::vector<double>& sums = planes[plane_of(telemetry_, port).value_or(0)];
    sums.resize(intervals_.size());
    add_rates(sums, sent.of(port), kGbpsPerBytePerUs);
  }
  const char* const who = hosts ? "hosts" : "ports";
  Chart made =
      chart(planes.size() > 1 ? "Throughput of each plane" : "Throughput", {"Throughput", "Gb/s"},
            fmt::format("What all {} send, with headers and retransmissions", who));
  for (auto& [plane, sums] : planes) {
    made.curves.push_back(
        curve(planes.size() > 1 ? fmt::format("Plane {}", plane) : "", std::move(sums)));
  }
  return made;
}

Chart TimeCharts::sender_rates(const std::vector<Senders>& groups) const {
  std::vector<std::vector<PortIndex>> ports_of(telemetry_.devices.size());
  for (const PortIndex port : telemetry_[Metric::tx_bytes].ports()) {
    ports_of[telemetry_.ports[port].device].push_back(port);
  }
  const auto rates_of = [&](DeviceIndex host) {
    std::vector<double> rates = zeros();
    for (const PortIndex port : ports_of[host]) {
      add_rates(rates, telemetry_[Metric::tx_bytes].of(port), kGbpsPerBytePerUs);
    }
    return rates;
  };
  std::vector<DeviceIndex> all;
  for (const Senders& group : groups) all.insert(all.end(), group.hosts.begin(), group.hosts.end());
  Chart made = chart("Senders' rates", {"Rate", "Gb/s"}, "What each host sends");
  if (all.size() <= kMostCurves) {
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    for (const DeviceIndex host : all) {
      made.curves.push_back(curve(telemetry_.devices[host].name, rates_of(host)));
    }
    return made;
  }
  made.note = "The mean of the hosts, in a band from the slowest to the fastest";
  for (const Senders& group : groups) {
    if (group.hosts.empty() || made.curves.size() == kMostCurves) continue;
    Curve& band = made.curves.emplace_back(curve(group.name, zeros()));
    band.low = band.high = rates_of(group.hosts[0]);
    for (const DeviceIndex host : group.hosts) {
      const std::vector<double> rates = rates_of(host);
      for (std::size_t i = 0; i < rates.size(); ++i) {
        band.y[i] += rates[i] / static_cast<double>(group.hosts.size());
        band.low[i] = std::min(band.low[i], rates[i]);
        band.high[i] = std::max(band.high[i], rates[i]);
      }
    }
  }
  return made;
}

Chart TimeCharts::queues() const {
  const Series& series = telemetry_[queue_metric(telemetry_)];
  const auto depth = [&](PortIndex port) {
    return peak(series.of(port), whole_record(telemetry_));
  };
  const std::vector<PortIndex> deepest = heaviest(series.ports(), 3, depth);
  const auto raise = [&](std::vector<double>& depths, PortIndex port) {
    const auto row = series.of(port);
    for (std::size_t i = 0; i < depths.size(); ++i) {
      depths[i] = std::max(depths[i], static_cast<double>(peak(row, intervals_[i])));
    }
  };
  Chart made = chart("Deepest queues", {"Egress queue", "B"}, "The peak between two samples");
  if (deepest.empty()) return made;
  for (const PortIndex port : deepest) {
    raise(made.curves.emplace_back(curve(sending_name(telemetry_, port), zeros())).y, port);
  }
  Curve others = curve("Any other", zeros());
  for (const PortIndex port : series.ports()) {
    if (std::ranges::count(deepest, port) == 0) raise(others.y, port);
  }
  if (highest(others) > 0) made.curves.push_back(std::move(others));
  made.y_marks = marking_thresholds(telemetry_, highest(made.curves[0]));
  return made;
}

Chart TimeCharts::counts(
    const char* title,
    const std::vector<std::pair<const char*, std::vector<Metric>>>& counters) const {
  const bool brief = length_of(telemetry_, whole_record(telemetry_)) < 10_s;
  Chart made = chart(title, {"Count", brief ? "per ms" : "per s"}, "Over the whole fabric");
  for (const auto& [name, metrics] : counters) {
    Curve total = curve(name, zeros());
    for (const Metric metric : metrics) {
      for (std::size_t row = 0; row < telemetry_[metric].ports().size(); ++row) {
        add_rates(total.y, telemetry_[metric].row(row), brief ? 1e3 : 1e6);
      }
    }
    if (highest(total) > 0) made.curves.push_back(std::move(total));
  }
  if (made.curves.empty()) return made;
  // One count often dwarfs another that matters as much.
  const auto [least, most] = std::ranges::minmax_element(made.curves, {}, highest);
  made.y.logarithmic = highest(*most) > 30 * highest(*least);
  if (!made.y.logarithmic) return made;
  made.kind = Chart::Kind::scatter;  // a line would break at every 0
  for (Curve& total : made.curves) std::ranges::replace(total.y, 0.0, std::nan(""));
  return made;
}

Section TimeCharts::traffic(const std::vector<Senders>& groups) const {
  using enum Metric;
  Section section{"Over time"};
  if (intervals_.empty()) return section;
  const auto add = [&section](Chart made) {
    if (!made.curves.empty()) section.add(std::move(made));
  };
  add(throughput());
  add(sender_rates(groups));
  add(queues());
  add(counts("Congestion signals",
             {{"ECN marks", {ecn_marked}}, {"CNPs", {cnp_sent}}, {"PFC pauses", {tx_pause}}}));
  add(counts("Losses and repairs", {{"Retransmissions", {retransmits}},
                                    {"Discards", {tx_discards, rx_discards}},
                                    {"Damaged frames", {crc_errors}},
                                    {"Trims", {trimmed}},
                                    {"Timeouts", {ack_timeouts}}}));
  return section;
}

}  // namespace weft::report
