// How the map, the charts and the tables all cut up and name the telemetry.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "telemetry/readings.hpp"

namespace weft::report {

/// From one sample to a later one. That of a lone snapshot starts and ends at 0.
struct Interval {
  std::size_t from = 0;
  std::size_t to = 0;
};

Interval whole_record(const Telemetry& telemetry);
/// At most `most`, end to end. None if there are too few samples to show a change over time.
std::vector<Interval> cut_record(const Telemetry& telemetry, std::size_t most);

inline Time length_of(const Telemetry& telemetry, Interval interval) {
  return telemetry.times[interval.to] - telemetry.times[interval.from];
}

/// The most that a gauge or a watermark showed.
inline std::int64_t peak(std::span<const std::int64_t> row, Interval interval) {
  if (row.empty()) return 0;
  std::int64_t most = row[interval.to];
  for (std::size_t i = interval.from + 1; i < interval.to; ++i) most = std::max(most, row[i]);
  return most;
}

/// The watermark where there is one, as the gauge misses bursts.
Metric queue_metric(const Telemetry& telemetry);

/// "leaf0 port swp7"
std::string port_name(const Telemetry& telemetry, PortIndex port);

/// "leaf0 → spine3", or "leaf0 swp7" without cabling. For what a port receives, the arrow points
/// at it.
std::string sending_name(const Telemetry& telemetry, PortIndex port);
std::string receiving_name(const Telemetry& telemetry, PortIndex port);

/// The `most` ports of the greatest positive weight, heaviest first.
template <class Weigh>
std::vector<PortIndex> heaviest(const std::vector<PortIndex>& ports, std::size_t most,
                                Weigh weigh) {
  std::vector<std::pair<double, PortIndex>> ranked;
  for (const PortIndex port : ports) {
    const auto weight = static_cast<double>(weigh(port));
    if (weight > 0) ranked.emplace_back(-weight, port);
  }
  std::vector<PortIndex> chosen(std::min(most, ranked.size()));
  std::partial_sort(ranked.begin(), ranked.begin() + std::ssize(chosen), ranked.end());
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = ranked[i].second;
  return chosen;
}

}  // namespace weft::report
