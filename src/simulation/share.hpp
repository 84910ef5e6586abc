#pragma once

#include <deque>

#include "simulation/fault_driver.hpp"
#include "simulation/probes.hpp"
#include "simulation/readings.hpp"
#include "simulation/simulation.hpp"

namespace weft {

/// The half of a Context that keeps the books of one thread's nodes. What drives them adds the
/// rest.
class Bookkeeper : public Context {
 public:
  Bookkeeper(const Scenario& scenario, const LinkStates& links)
      : ledger(scenario.jobs.size()),
        losses(scenario.faults.size()),
        graph_(scenario.graph),
        links_(links) {}

  void trace(const Packet& packet, const TraceEvent& event) override;
  void count_loss(const Packet& packet, Time at, NodeId node, PortId port) override;

  Ledger ledger;
  std::vector<Losses> losses;
  std::vector<TraceRecord> journeys;

 private:
  const Graph& graph_;
  const LinkStates& links_;
};

/// One process's part of a run: its nodes, the faults that act on them, and what watches them.
class Share {
 public:
  /// `wake` is called for the nodes of other processes too.
  Share(const Scenario& scenario, const RunOptions& options, const LinkStates& links,
        const std::function<Seating(NodeId)>& seat, std::vector<Bookkeeper*> keepers,
        FaultDriver::Wake wake);

  Fabric& fabric() { return fabric_; }
  FaultDriver& faults() { return faults_; }
  const PathCosts& costs() const { return costs_; }

  /// kNever without telemetry.
  Time next_sample() const { return recorder_ ? recorder_->next_sample() : kNever; }
  void sample(Time now, const InFlightLister& for_each_in_flight);
  /// Once, when the run has stopped.
  Readings read(Time now, const InFlightLister& for_each_in_flight);

 private:
  void watch(const RunOptions& options, const std::function<Seating(NodeId)>& seat);
  void read_jobs(Time now, Readings& readings) const;
  void read_keepers(Readings& readings) const;

  const Scenario& scenario_;
  std::vector<Bookkeeper*> keepers_;
  PathCosts costs_;
  Connections connections_;
  Fabric fabric_;
  FaultDriver faults_;
  std::optional<Recorder> recorder_;
  std::map<std::size_t, ProbeRecorder> probes_;
  std::deque<LinkTap> taps_;
};

}  // namespace weft
