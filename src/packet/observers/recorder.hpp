// Samples the fabric's counters for the telemetry.
#pragma once

#include "control/event_log.hpp"
#include "control/link_health.hpp"
#include "packet/deadlock.hpp"
#include "packet/fabric.hpp"

namespace weft {

/// The counters of some ports at one time. A column of zeros may be empty.
struct Sample {
  /// Beside the metrics: what has been lost on its way to a port, or is still on it.
  static constexpr std::size_t kMissingPackets = kMetrics;
  static constexpr std::size_t kMissingBytes = kMetrics + 1;
  /// A hash of the jobs whose steps a host has counted.
  static constexpr std::size_t kJobs = kMetrics + 2;
  static constexpr std::size_t kColumns = kMetrics + 3;

  std::array<std::vector<std::int64_t>, kColumns> columns;
};

/// The samples of the nodes that one process holds.
struct Recording {
  std::vector<PortIndex> ports;
  std::vector<Time> times;
  std::vector<Sample> samples;
};

/// Reads the fabric's counters on a grid of times. When the samples get too many it drops every
/// second one, so its memory is bounded however long the run.
class Recorder {
 public:
  Recorder(const Scenario& scenario, Fabric& fabric, LinkHealth& health);

  Time next_sample() const { return next_; }
  /// While no node runs.
  void sample(Time now, const InFlightLister& for_each_in_flight);
  Recording take() { return std::move(recording_); }

 private:
  void read_port(NodeId node, PortId port, Time now);
  void read_nic(HostId host);
  void read_steps(HostId host);
  void read_fec(Time now);
  void read_in_flight(const InFlightLister& for_each_in_flight);
  /// Of the newest sample.
  std::int64_t* column(std::size_t index);
  void add(std::size_t index, NodeId node, PortId port, std::int64_t value) {
    if (value != 0) column(index)[first_row_[node] + port] += value;
  }
  void add(Metric metric, NodeId node, PortId port, std::int64_t value) {
    add(static_cast<std::size_t>(metric), node, port, value);
  }
  void coarsen();

  const Scenario& scenario_;
  Fabric& fabric_;
  LinkHealth& health_;
  Time interval_;
  std::size_t most_samples_;
  Time next_;
  std::vector<std::uint32_t> first_row_;  // by node
  Recording recording_;
};

/// Adds what needs no sampling: the devices, their cabling and settings, and the logs.
Telemetry make_telemetry(const Scenario& scenario, std::vector<Recording> recordings,
                         const EventLog& log, const CollectiveLog& collectives);

}  // namespace weft
