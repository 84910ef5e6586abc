// The events that switches and the maintenance system would log.
#pragma once

#include "core/limits.hpp"
#include "telemetry/telemetry.hpp"
#include "topology/graph.hpp"

namespace weft {

/// A port's place among all of the graph's, as the telemetry counts them.
inline PortIndex port_index(const Graph& graph, NodeId node, PortId port) {
  return static_cast<PortIndex>(graph.ports(node).data() - graph.ports(0).data()) + port;
}

class EventLog {
 public:
  explicit EventLog(const Graph& graph) : graph_(graph) {}

  void add(Time at, Event::What what, NodeId node, std::optional<PortId> port = {}) {
    Event& event = events_.emplace_back(Event{at, what, node});
    if (port) event.port = port_index(graph_, node, *port);
  }
  /// Once the log is full, only the ports' counters tell of these.
  void add_link_state(Time at, NodeId node, PortId port, bool up, bool runs_bgp) {
    if (std::ssize(events_) >= limits::kLoggedEvents) return;
    add(at, up ? Event::What::link_up : Event::What::link_down, node, port);
    if (runs_bgp) add(at, up ? Event::What::bgp_up : Event::What::bgp_down, node, port);
  }

  const std::vector<Event>& events() const { return events_; }

 private:
  const Graph& graph_;
  std::vector<Event> events_;
};

}  // namespace weft
