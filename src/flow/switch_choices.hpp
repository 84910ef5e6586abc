// Each switch's live next hops, and the one that its own router picks for a connection.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "flow/capacities.hpp"
#include "wire/router.hpp"

namespace weft {

/// The routers are the packet engine's, with its seeds, so a connection hashes onto the same links.
/// They see a switch in which nothing queues.
class SwitchChoices final : private SwitchView {
 public:
  SwitchChoices(const Scenario& scenario, const Capacities& capacities);

  void install(NodeId node, std::shared_ptr<const Routes> routes);
  /// After links or routes have changed.
  void forget() { hops_.clear(); }

  /// Without the ports that are down, unless its routes are static. None where there is no route.
  const NextHops& next_hops(NodeId node, HostId host);
  /// For a packet that keeps its order.
  PortId choose(NodeId node, HostId host, std::uint32_t entropy, const NextHops& hops);
  /// The same for the hosts to which it has the same routes.
  std::uint32_t edge_at(NodeId node, HostId host) const {
    return routes_[node - graph_.hosts()]->edge_of_host()[host];
  }

 private:
  NextHops find_hops(const Routes& routes, NodeId node, HostId host, bool only_live) const;
  const Graph::End& end_of(PortId port) const { return graph_.ports(node_)[port]; }

  NodeId id() const override { return node_; }
  Time now() const override { return {}; }
  std::size_t ports() const override { return graph_.ports(node_).size(); }
  std::size_t lanes() const override { return scenario_.lanes(); }
  Rate rate(PortId port) const override { return graph_.cable(end_of(port)).rate; }
  Bytes queue(PortId /*port*/) const override { return {}; }
  Bytes lane_queue(PortId /*port*/, Lane /*lane*/) const override { return {}; }
  bool busy(PortId /*port*/) const override { return false; }
  bool blocked(PortId /*port*/) const override { return false; }
  bool leads_to_host(PortId port) const override { return graph_.is_host(end_of(port).peer); }
  Bytes sent(PortId /*port*/) const override { return {}; }
  std::uint32_t edge_of(HostId host) const override { return edge_at(node_, host); }
  const NextHops& healthy_hops(HostId host) const override {
    return healthy_ = find_hops(*scenario_.routes, node_, host, false);
  }
  std::vector<std::byte>* header(const Packet& /*packet*/) override { return nullptr; }
  void tell(PortId /*port*/, Note /*note*/) override {}
  void set_timer(Time /*at*/) override {}

  const Scenario& scenario_;
  const Graph& graph_ = scenario_.graph;
  const Capacities& capacities_;
  std::vector<std::shared_ptr<const Routes>> routes_;  // by switch, as are the routers
  std::vector<std::unique_ptr<Router>> routers_;
  std::unordered_map<std::uint64_t, NextHops> hops_;  // by switch, and set or attached host
  NodeId node_ = 0;                                   // whose router is choosing
  mutable NextHops healthy_;
};

}  // namespace weft
