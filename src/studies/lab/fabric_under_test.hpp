// Runs the lab's traffic and faults on the user's fabric.
#pragma once

#include <stdexcept>

#include "scenario/changes.hpp"
#include "studies/batch.hpp"
#include "studies/lab/scope.hpp"

namespace weft {

/// Ends a test that this fabric has no part for.
class NotApplicable : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Ends a test whose traffic did not finish, which fails it.
class TrafficStalled : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What a test puts on the fabric.
struct Trial {
  std::string situation;  ///< such as "with a link down"
  Value::List jobs;
  Value::List faults = {};
  Changes changes = {};
  bool telemetry = false;
};

/// The user's fabric, ready for trials. It keeps its own faults, and loses its jobs.
class FabricUnderTest {
 public:
  FabricUnderTest(const ScenarioSource& source, Batch& batch);

  const Scenario& scenario() const { return scenario_; }
  const TestScope& scope() const { return scope_; }
  Results run(const Trial& trial) const;

  /// Its place in `Results::ports`, and in the telemetry.
  PortIndex index_of(NodePort port) const;
  const Graph::End& end_of(NodePort port) const {
    return scenario_.graph.ports(port.node)[port.port];
  }
  Rate rate_of(NodePort port) const { return scenario_.graph.cable(end_of(port)).rate; }
  /// Such as "leaf0 -> spine3".
  std::string name_of(NodePort port) const;
  /// The keys by which a fault or an override names the port's link.
  Changes selector_of(NodePort port) const;

  /// What a host sends in `time`, or in more on long cables, within bounds on the packets.
  Bytes size_for(Time time, std::int64_t most_packets) const;

 private:
  Batch& batch_;
  Scenario scenario_;
  TestScope scope_;
};

}  // namespace weft
