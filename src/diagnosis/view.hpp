// The look-ups in the telemetry that the rules share.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "telemetry/readings.hpp"

namespace weft {

using Row = std::span<const std::int64_t>;

/// Telemetry, with the look-ups that the rules share. Interval `i` ends at sample `i`, from 1.
class FabricView {
 public:
  explicit FabricView(const Telemetry& source);

  const Telemetry& telemetry;
  /// From a time of the telemetry to the one that a reader is told.
  std::function<Time(Time)> clock = std::identity();

  std::string date(Time time) const;

  std::size_t samples() const { return telemetry.times.size(); }
  /// One reading of counters that have run since some unknown time.
  bool is_snapshot() const { return samples() <= 1; }
  Time length(std::size_t interval) const {
    return telemetry.times[interval] - telemetry.times[interval - 1];
  }
  Time start_of(std::size_t interval) const { return telemetry.times[interval - 1]; }
  /// The value of a key of the running configuration, or "".
  std::string setting(const std::string& key) const;
  /// Nothing if it is not set, or is a word such as "auto".
  std::optional<Bytes> size_setting(const std::string& key) const;

  PortIndex port_count() const { return static_cast<PortIndex>(telemetry.ports.size()); }
  const std::vector<PortIndex>& ports_of(DeviceIndex device) const { return ports_of_[device]; }
  const std::vector<PortIndex>& host_ports() const { return host_ports_; }
  const DevicePort& port(PortIndex index) const { return telemetry.ports[index]; }
  const Device& device_of(PortIndex index) const { return telemetry.devices[port(index).device]; }
  bool knows_cabling() const { return port_count() > 0 && port(0).peer.has_value(); }
  /// Whether every port was read at the same instants, with the cabling and the logs. Only a
  /// simulation is.
  bool is_exact() const { return knows_cabling() && !telemetry.is_real; }
  /// Null where the cabling is not known.
  const Device* peer_of(PortIndex index) const;

  bool joins_switches(PortIndex index) const;
  /// The same for both ends of a cable.
  PortIndex link_of(PortIndex index) const {
    return std::min(index, port(index).peer.value_or(index));
  }
  /// A link's two devices, or a device and its port if the far end is not known.
  std::vector<std::string> ends(PortIndex index) const;
  /// "leaf0 port 9 (to spine1)"
  std::string describe(PortIndex index) const;

  bool knows(Metric metric) const { return is_known(telemetry, metric); }
  bool knows(Metric metric, PortIndex index) const { return is_known(telemetry, metric, index); }
  /// As from the flow engine, which knows nothing of queues or marks.
  bool has_only_loads() const {
    if (telemetry.is_real) return knows_cabling() && !knows(Metric::ecn_marked);
    return telemetry[Metric::tx_bytes].covers_all && !knows(Metric::queue_watermark);
  }
  Row row(Metric metric, PortIndex index) const { return telemetry[metric].of(index); }
  std::int64_t total(Metric metric, PortIndex index) const { return rise(row(metric, index)); }
  std::int64_t total(Metric metric) const;
  std::int64_t step(Metric metric, PortIndex index, std::size_t interval) const {
    return rise(row(metric, index), interval - 1, interval);
  }
  /// Of a gauge or a watermark.
  std::int64_t level(Metric metric, PortIndex index, std::size_t sample) const;
  std::int64_t peak(Metric metric, PortIndex index) const;
  /// The last sample's time before a counter first rose, or kNever.
  Time onset(Metric metric, PortIndex index) const;
  Time onset(Metric metric) const;

  /// How long these bytes occupy the port at its nominal rate; 0 if that is not known.
  Time wire(PortIndex index, std::int64_t bytes) const;
  double utilisation(PortIndex index, std::size_t interval) const {
    return wire(index, step(Metric::tx_bytes, index, interval)) / length(interval);
  }
  /// The share of an interval in which pauses or a lack of credits held the port.
  double held(PortIndex index, std::size_t interval) const;
  /// The first interval in which it was held for at least this share.
  std::optional<std::size_t> first_held(PortIndex index, double share) const;
  Time held_time(PortIndex index) const;

 private:
  std::vector<std::vector<PortIndex>> ports_of_;
  std::vector<PortIndex> host_ports_;
};

/// Counters from a file can hold anything, and a time must not overflow.
Time bounded_time(double picoseconds);

/// The value below which this share of them lies; 0 of none.
double quantile_of(std::vector<double> values, double share);

inline double share_of(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

}  // namespace weft
