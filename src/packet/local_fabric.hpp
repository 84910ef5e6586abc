// One process's part of a run: its nodes, how the control plane acts on them, and what watches
// them.
#pragma once

#include <deque>

#include "packet/readings.hpp"
#include "runtime/run_options.hpp"

namespace weft {

/// The half of a Context that keeps the statistics of one thread's nodes. What drives them adds the
/// rest.
class StatsContext : public Context {
 public:
  StatsContext(const Scenario& scenario, const LinkStates& links)
      : stats(scenario.jobs.size()),
        losses(scenario.faults.size()),
        graph_(scenario.graph),
        links_(links) {}

  void trace(const Packet& packet, const TraceEvent& event) override;
  void count_loss(const Packet& packet, Time at, NodeId node, PortId port) override;

  HostStats stats;
  std::vector<Losses> losses;
  std::vector<TraceRecord> journeys;

 private:
  const Graph& graph_;
  const LinkStates& links_;
};

class LocalFabric final : public ControlledFabric {
 public:
  /// Has a node run at some time. It is called for the nodes of other processes too.
  using Wake = std::function<void(NodeId, Time)>;

  LocalFabric(const Scenario& scenario, const RunOptions& options, LinkHealth& health,
              const std::function<NodeBinding(NodeId)>& bind, std::vector<StatsContext*> contexts,
              Wake wake);

  Fabric& nodes() { return fabric_; }
  const Fabric& nodes() const { return fabric_; }
  const PathCosts& costs() const { return costs_; }

  void set_condition(Time now, NodeId node, PortId port, const PortCondition& condition) override;
  void install(NodeId node, std::shared_ptr<const Routes> routes) override;
  void steer(Time now, HostId host, const Avoidance& avoidance) override;
  bool holds(NodeId node) const override { return fabric_.has(node); }
  PortLoad port_load(NodeId node, PortId port) const override;
  std::vector<ConnectionLoad> connection_loads(HostId host) const override;

  /// kNever without telemetry.
  Time next_sample() const { return recorder_ ? recorder_->next_sample() : kNever; }
  void sample(Time now, const InFlightLister& for_each_in_flight);
  /// These two are called once and in turn, when the run has stopped. The first takes the last
  /// sample.
  InTransit read_links(Time now, const InFlightLister& for_each_in_flight);
  Readings read(Time now, const InTransit& on_links);

 private:
  void watch(const RunOptions& options, const std::function<NodeBinding(NodeId)>& bind);
  void read_contexts(Readings& readings) const;

  const Scenario& scenario_;
  std::vector<StatsContext*> contexts_;
  Wake wake_;
  PathCosts costs_;
  Connections connections_;
  Fabric fabric_;
  std::optional<Recorder> recorder_;
  std::map<std::size_t, ProbeRecorder> probes_;
  std::deque<LinkTap> taps_;
};

}  // namespace weft
