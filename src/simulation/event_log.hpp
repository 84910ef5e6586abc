#pragma once

#include "scenario/scenario.hpp"
#include "telemetry/telemetry.hpp"

namespace weft {

/// A port's place among all of the graph's, as the telemetry counts them.
inline PortIndex port_index(const Graph& graph, NodeId node, PortId port) {
  return static_cast<PortIndex>(graph.ports(node).data() - graph.ports(0).data()) + port;
}

/// What the switches and the maintenance system would log.
class EventLog {
 public:
  explicit EventLog(const Scenario& scenario) : scenario_(scenario) {}

  void add(Time at, Event::What what, NodeId node, std::optional<PortId> port = {});
  /// Once the log is full, only the ports' counters tell of these.
  void add_link_state(Time at, NodeId node, PortId port, bool up);

  const std::vector<Event>& events() const { return events_; }

 private:
  const Scenario& scenario_;
  std::vector<Event> events_;
};

}  // namespace weft
