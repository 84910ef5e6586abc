// Samples the fabric's counters for the telemetry.
#pragma once

#include <functional>
#include "control/event_log.hpp"
#include "control/link_health.hpp"
#include "runtime/host.hpp"
#include "scenario/scenario.hpp"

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
  /// It records the nodes that this process `holds`, and under a `zoom` only that stretch.
  Recorder(const Scenario& scenario, LinkHealth& health, const std::function<bool(NodeId)>& holds);

  Time next_sample() const { return next_; }
  /// While no node runs. `read` is the engine's part, which calls the methods below.
  void sample(Time now, const std::function<void()>& read);
  Recording take() { return std::move(recording_); }

  /// Of the newest sample, with a row for each port.
  std::int64_t* column(std::size_t index);
  std::size_t row(NodeId node, PortId port) const { return first_row_[node] + port; }
  template <class Column>
  void add(Column index, NodeId node, PortId port, std::int64_t value) {
    if (value != 0) column(static_cast<std::size_t>(index))[row(node, port)] += value;
  }
  void read_link(NodeId node, PortId port, bool is_up, Rate rate, std::int64_t downs);
  void read_steps(const Host& host);

 private:
  static constexpr std::uint32_t kElsewhere = ~0U;

  void read_fec(Time now);
  void coarsen();

  const Scenario& scenario_;
  LinkHealth& health_;
  Time interval_;
  std::size_t most_samples_;
  Time next_;
  Time end_ = kNever;
  std::vector<std::uint32_t> first_row_;  // by node
  Recording recording_;
};

inline std::int64_t in_ns(Time time) { return time.count() / (1_ns).count(); }

/// Adds what needs no sampling: the devices, their cabling and settings, and the logs.
Telemetry make_telemetry(const Scenario& scenario, std::vector<Recording> recordings,
                         const EventLog& log, const CollectiveLog& collectives);

}  // namespace weft
