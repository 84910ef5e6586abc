#include "studies/lab/scope.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "runtime/ideal.hpp"
#include "topology/path_costs.hpp"

namespace weft {
namespace {

using HostGroups = std::vector<std::vector<HostId>>;

constexpr std::size_t kMostGroups = 4;
constexpr std::size_t kMostTestedHosts = 128;

/// The hosts of each leaf and tenant.
HostGroups leaf_groups(const Scenario& fabric) {
  std::map<std::pair<NodeId, std::optional<std::uint32_t>>, std::vector<HostId>> by_leaf;
  for (HostId host = 0; host < fabric.graph.hosts(); ++host) {
    const auto ports = fabric.graph.ports(host);
    if (!ports.empty()) by_leaf[{ports[0].peer, fabric.tenants.of(host)}].push_back(host);
  }
  HostGroups groups;
  for (auto& entry : by_leaf) groups.push_back(std::move(entry.second));
  return groups;
}

/// Keeps the groups that pass, unless none does.
template <class Test>
void prefer(HostGroups& groups, Test passes) {
  if (std::ranges::none_of(groups, passes)) return;
  std::erase_if(groups, [&passes](const std::vector<HostId>& group) { return !passes(group); });
}

HostGroups partners_of(const std::vector<HostId>& anchor, const HostGroups& all,
                       const Scenario& fabric) {
  const Graph& graph = fabric.graph;
  HostGroups partners;
  for (const std::vector<HostId>& group : all) {
    if (group[0] != anchor[0] && fabric.tenants.of(group[0]) == fabric.tenants.of(anchor[0]) &&
        fabric.routes->reaches(graph.ports(anchor[0])[0].peer, group[0])) {
      partners.push_back(group);
    }
  }
  prefer(partners, [&](const std::vector<HostId>& group) { return group.size() >= anchor.size(); });
  // Within a server, traffic would take NVLink and test nothing.
  prefer(partners, [&](const std::vector<HostId>& group) {
    return !graph.servers().share_nvlink(group[0], anchor[0]);
  });
  return partners;
}

/// Each node's links together, without those that the scenario's faults touch.
std::vector<Rate> sound_rates(const Scenario& fabric) {
  const std::vector<Link>& links = fabric.graph.links();
  std::set<LinkId> faulty;
  for (const Fault& fault : fabric.faults) faulty.insert(fault.links.begin(), fault.links.end());
  std::vector<Rate> rates(fabric.graph.nodes());
  for (LinkId id = 0; id < links.size(); ++id) {
    if (faulty.contains(id)) continue;
    for (const NodeId node : {links[id].a, links[id].b}) rates[node] += links[id].cable.rate;
  }
  return rates;
}

/// Spread over the fabric, so that traffic crosses its top tier. A leaf with less sound cabling
/// than those takes the place of one, so that a fault there does not go untested.
HostGroups spread_groups(const std::vector<HostId>& anchor, const HostGroups& partners,
                         const Scenario& fabric) {
  std::size_t size = std::min(anchor.size(), kMostTestedHosts / 2);
  const std::size_t others =
      std::min({partners.size(), kMostGroups - 1, kMostTestedHosts / size - 1});
  HostGroups groups = {anchor};
  for (std::size_t index = 1; index <= others; ++index) {
    groups.push_back(partners[index * partners.size() / others - 1]);
  }
  const std::vector<Rate> sound = sound_rates(fabric);
  const auto capacity = [&](const std::vector<HostId>& group) {
    Rate sum;
    for (const Graph::End& end : fabric.graph.ports(group[0])) sum += sound[end.peer];
    return sum;
  };
  const auto weakest = std::ranges::min_element(partners, {}, capacity);
  if (capacity(*weakest) < capacity(std::ranges::min(groups, {}, capacity))) groups[1] = *weakest;
  for (const std::vector<HostId>& group : groups) size = std::min(size, group.size());
  for (std::vector<HostId>& group : groups) group.resize(size);
  return groups;
}

HostGroups choose_groups(const Scenario& fabric) {
  HostGroups all = leaf_groups(fabric);
  std::ranges::stable_sort(all, std::greater(), &std::vector<HostId>::size);
  constexpr std::size_t kMostAnchors = 64;
  for (std::size_t index = 0; index < std::min(all.size(), kMostAnchors); ++index) {
    const HostGroups partners = partners_of(all[index], all, fabric);
    if (!partners.empty()) return spread_groups(all[index], partners, fabric);
  }
  if (all.empty() || all[0].size() < 2) {
    refuse(fabric.settings["topology"].where(),
           "the lab needs two hosts that can reach each other; add hosts or links");
  }
  const auto half = static_cast<std::ptrdiff_t>(std::min(all[0].size(), kMostTestedHosts) / 2);
  const auto first = all[0].begin();
  return {{first, first + half}, {first + half, first + 2 * half}};
}

/// Each switch's hops to a host. -1 where there is no path.
std::vector<int> hops_to(const Graph& graph, HostId host) {
  std::vector<int> hops(graph.nodes(), -1);
  hops[host] = 0;
  std::vector<NodeId> queue = {host};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const Graph::End& end : graph.ports(queue[next])) {
      if (graph.is_host(end.peer) || hops[end.peer] >= 0) continue;
      hops[end.peer] = hops[queue[next]] + 1;
      queue.push_back(end.peer);
    }
  }
  return hops;
}

/// The ports between switches on the shortest paths from one host to another, hop by hop.
std::vector<std::vector<NodePort>> stages_between(const Graph& graph, HostId from, HostId to) {
  const std::vector<int> hops = hops_to(graph, to);
  std::set<NodeId> frontier;
  for (const Graph::End& end : graph.ports(from)) frontier.insert(end.peer);
  std::vector<std::vector<NodePort>> stages;
  while (true) {
    std::vector<NodePort> stage;
    std::set<NodeId> next;
    for (const NodeId node : frontier) {
      const auto ports = graph.ports(node);
      for (std::size_t port = 0; port < ports.size() && hops[node] > 1; ++port) {
        if (hops[ports[port].peer] != hops[node] - 1) continue;
        stage.push_back({node, static_cast<PortId>(port)});
        next.insert(ports[port].peer);
      }
    }
    if (stage.empty()) return stages;
    stages.push_back(std::move(stage));
    frontier = std::move(next);
  }
}

}  // namespace

TestScope choose_scope(const Scenario& fabric) {
  const Graph& graph = fabric.graph;
  TestScope scope;
  scope.groups = choose_groups(fabric);
  scope.host_rate = scope.narrowest = Rate::max();
  const NicConfig& nic = fabric.nics[scope.groups[0][0]];
  scope.mtu = nic.framing.mtu;
  const PathCosts costs = make_path_costs(fabric);
  for (std::size_t index = 0; index < scope.groups.size(); ++index) {
    const std::vector<HostId>& group = scope.groups[index];
    for (const HostId host : group) {
      scope.host_rate = std::min(scope.host_rate, graph.total_rate(host));
    }
    const HostId partner = scope.groups[(index + 1) % scope.groups.size()][0];
    const Time one_way =
        costs.between(group[0], partner).value_or(PathCost{}).of(nic.framing.frame());
    scope.round_trip = std::max(scope.round_trip, (one_way + nic.latency * 2) * 2);
    for (const std::vector<NodePort>& stage : stages_between(graph, group[0], partner)) {
      if (index == 0 && scope.uplinks.empty()) scope.uplinks = stage;
      Rate capacity;
      for (const NodePort& end : stage) {
        capacity += graph.cable(graph.ports(end.node)[end.port]).rate;
      }
      scope.narrowest = std::min(scope.narrowest, capacity);
    }
  }
  return scope;
}

}  // namespace weft
