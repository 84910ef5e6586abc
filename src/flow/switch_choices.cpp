#include "flow/switch_choices.hpp"

namespace weft {

SwitchChoices::SwitchChoices(const Scenario& scenario, const Capacities& capacities)
    : scenario_(scenario),
      capacities_(capacities),
      routes_(graph_.switches(), scenario.routes),
      routers_(graph_.switches()) {}

void SwitchChoices::install(NodeId node, std::shared_ptr<const Routes> routes) {
  routes_[node - graph_.hosts()] = std::move(routes);
}

NextHops SwitchChoices::find_hops(const Routes& routes, NodeId node, HostId host,
                                  bool only_live) const {
  const Routes::SetId id = routes.table(node)[routes.edge_of_host()[host]];
  HopSet set = routes.sets(node)[id];
  for (const Graph::End& end : graph_.ports(host)) {
    if (id == Routes::kAttached && end.peer == node) set.ports.push_back(end.peer_port);
  }
  NextHops hops{id, {}};
  for (std::size_t index = 0; index < set.ports.size(); ++index) {
    const PortCondition* fault = capacities_.condition(port_index(graph_, node, set.ports[index]));
    if (only_live && fault != nullptr && !fault->up) continue;
    hops.ports.push_back(set.ports[index]);
    if (!set.weights.empty()) hops.weights.push_back(set.weights[index]);
  }
  return hops;
}

const NextHops& SwitchChoices::next_hops(NodeId node, HostId host) {
  const Routes& routes = *routes_[node - graph_.hosts()];
  const Routes::SetId id = routes.table(node)[routes.edge_of_host()[host]];
  const auto [entry, is_new] =
      hops_.try_emplace(pair_key(node, id == Routes::kAttached ? ~host : id));
  if (is_new) {
    entry->second = find_hops(routes, node, host, !scenario_.switch_config(node).routing.is_static);
  }
  return entry->second;
}

PortId SwitchChoices::choose(NodeId node, HostId host, std::uint32_t entropy,
                             const NextHops& hops) {
  if (hops.ports.size() == 1) return hops.ports[0];
  node_ = node;
  std::unique_ptr<Router>& router = routers_[node - graph_.hosts()];
  if (!router) {
    router = scenario_.switch_config(node).routing.make(scenario_.switch_seed(node).of("routing"));
    router->on_start(*this);
  }
  Packet packet;
  packet.dst = host;
  packet.entropy = entropy;
  return router->choose(packet, hops, *this);
}

}  // namespace weft
