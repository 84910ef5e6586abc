#include "simulation/event_log.hpp"

#include "core/limits.hpp"

namespace weft {

void EventLog::add(Time at, Event::What what, NodeId node, std::optional<PortId> port) {
  Event& event = events_.emplace_back(Event{at, what, node});
  if (port) event.port = port_index(scenario_.graph, node, *port);
}

void EventLog::add_link_state(Time at, NodeId node, PortId port, bool up) {
  if (std::ssize(events_) >= limits::kLoggedEvents) return;
  add(at, up ? Event::What::link_up : Event::What::link_down, node, port);
  const Graph& graph = scenario_.graph;
  const bool runs_bgp = !scenario_.credits() && !graph.is_host(node) &&
                        !graph.is_host(graph.ports(node)[port].peer) &&
                        !scenario_.switch_config(node).routing.is_static;
  if (runs_bgp) add(at, up ? Event::What::bgp_up : Event::What::bgp_down, node, port);
}

}  // namespace weft
