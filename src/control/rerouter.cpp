#include "control/rerouter.hpp"

#include <algorithm>
#include <set>
#include "topology/routes.hpp"

namespace weft {
void Rerouter::converge(Time seen, Time delay) {
  std::vector<Rate>& known = known_.try_emplace(delay, healthy_capacity(plan_.graph)).first->second;
  const std::vector<Rate> then = states_.capacity(seen);
  const std::vector<Rate> present = states_.capacity(seen + delay);
  // News of a repair catches up with that of its outage, so a link that is back is not withdrawn.
  for (std::size_t link = 0; link < known.size(); ++link) {
    known[link] = std::max(then[link], std::min(known[link], present[link]));
  }
  install(delay);
}

bool Rerouter::drain(std::size_t id, std::span<const LinkId> links,
                     std::optional<NodeId> whole_switch, Time now) {
  if (!drains_.add(id, links, states_.capacity(now))) return false;
  if (whole_switch) drained_switches_.emplace(id, *whole_switch);
  reroute(now);
  return true;
}

void Rerouter::restore(std::size_t id, Time now) {
  drained_switches_.erase(id);
  if (drains_.remove(id)) reroute(now);
}

bool Rerouter::takes_routes(NodeId node) const {
  return fabric_.holds(node) &&
         std::ranges::none_of(drained_switches_,
                              [node](const auto& drained) { return drained.second == node; });
}

bool Rerouter::avoids(HostId host, PortId port, HostId peer) const {
  const Graph::End& end = plan_.graph.ports(host)[port];
  return senders_capacity_[end.link] == Rate{} || !senders_routes_->reaches(end.peer, peer);
}

void Rerouter::reroute(Time now) {
  const Graph& graph = plan_.graph;
  if (!plan_.manager) {
    for (const Time delay : std::set(plan_.convergence.begin(), plan_.convergence.end())) {
      install(delay);
    }
  }
  senders_capacity_ = drains_.for_senders(healthy_capacity(graph));
  senders_routes_ = routes_for(senders_capacity_);
  for (HostId host = 0; host < graph.hosts(); ++host) {
    if (graph.ports(host).size() > 1) fabric_.steer(now, host, *this);
  }
}

void Rerouter::install(Time delay) {
  const Graph& graph = plan_.graph;
  const auto known = known_.find(delay);
  const auto routes = routes_for(
      drains_.for_switches(known == known_.end() ? healthy_capacity(graph) : known->second));
  for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) {
    if (plan_.convergence_of(node) == delay && takes_routes(node)) {
      fabric_.install(node, routes);
    }
  }
}

/// A link that flaps asks for the same two again and again.
std::shared_ptr<const Routes> Rerouter::routes_for(std::vector<Rate> capacity) {
  constexpr std::size_t kKept = 2;
  for (const auto& [known, routes] : recent_) {
    if (known == capacity) return routes;
  }
  if (recent_.size() == kKept) recent_.pop_front();
  auto routes = std::make_shared<const Routes>(plan_.graph, capacity);
  return recent_.emplace_back(std::move(capacity), std::move(routes)).second;
}

}  // namespace weft
