// All that an operator can collect from a fabric, real or simulated.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"
#include "telemetry/metric.hpp"
#include "telemetry/series.hpp"

namespace weft {

using DeviceIndex = std::uint32_t;

struct Device {
  std::string name;
  int tier = 0;                   ///< hops from the nearest host, so 0 for a host
  std::optional<int> plane = {};  ///< of a switch, in a fabric of several planes
  std::optional<int> job = {};    ///< the same for hosts that compute for the same jobs

  bool is_host() const { return tier == 0; }
};

struct DevicePort {
  DeviceIndex device = 0;
  std::string name;
  Rate rate = {};                      ///< nominal; 0 if it is not known
  std::optional<PortIndex> peer = {};  ///< as LLDP would tell
  Time delay = {};                     ///< from the cable's length; 0 if it is not known
};

/// A line of the switches' logs, or of the maintenance log.
struct Event {
  enum class What : std::uint8_t {
    link_down,
    link_up,
    bgp_down,  ///< the session over a link between switches
    bgp_up,
    maintenance_begins,
    maintenance_ends,
    link_drained,  ///< by the policy that watches error counters
  };

  Time at;
  What what = What::link_down;
  DeviceIndex device = 0;
  std::optional<PortIndex> port = {};

  auto operator<=>(const Event&) const = default;
};

/// One rank's part in one collective, as NCCL Inspector records it.
struct CollectiveRecord {
  std::uint32_t communicator = 0;  ///< among `Telemetry::communicators`
  std::int64_t sequence = 0;
  std::uint32_t rank = 0;
  DeviceIndex host = 0;
  std::string operation;  ///< as NCCL spells it: AllReduce
  Bytes size;             ///< as nccl-tests counts it, so over all ranks for an AllGather
  Time start;
  Time end;
};

struct Communicator {
  std::string name;
  std::uint32_t ranks = 0;
  std::uint32_t servers = 0;
};

/// What an operator can collect from a fabric. It never holds the faults of a scenario.
///
/// From a simulation, devices are in the order of the graph's nodes, and ports in that of theirs.
struct Telemetry {
  std::vector<Device> devices;
  std::vector<DevicePort> ports;
  /// The running configuration, by scenario key: "switch.ecn.min" is "150KB".
  std::map<std::string, std::string> settings;

  /// When the samples were taken, rising. From a simulation the first is 0, and the last its end.
  std::vector<Time> times;
  std::array<Series, kMetrics> metrics;

  std::vector<Event> events;  ///< in the order of their times
  std::vector<Communicator> communicators;
  /// By communicator, sequence and rank. Of a long run, every 2nd, 4th, ... collective is kept.
  std::vector<CollectiveRecord> collectives;
  /// False for real logs, whose records tell how long a collective took, but only roughly when.
  bool collectives_are_timed = true;
  /// Real counters come without logs, and no two ports are read at the same instant.
  bool is_real = false;
  bool partial = false;  ///< the run was interrupted

  const Series& operator[](Metric metric) const {
    return metrics[static_cast<std::size_t>(metric)];
  }
  Series& operator[](Metric metric) { return metrics[static_cast<std::size_t>(metric)]; }
};

}  // namespace weft
