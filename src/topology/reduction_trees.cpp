#include "topology/reduction_trees.hpp"

#include <algorithm>
#include <deque>

namespace weft {
namespace {

using Hop = ReductionTrees::Hop;
using Junctions = std::map<NodeId, ReductionTrees::Junction>;

/// Along the routes towards `first_member`, by the fewest hops, until it meets the tree.
std::vector<Hop> way_to_tree(const Graph& graph, const Routes& routes, NodeId leaf,
                             HostId first_member, const Junctions& tree,
                             const std::vector<std::uint32_t>& load) {
  std::map<NodeId, Hop> reached_by;
  std::deque<NodeId> queue{leaf};
  while (!tree.contains(queue.front())) {
    const NodeId node = queue.front();
    queue.pop_front();
    const Routes::SetId set = routes.table(node)[routes.edge_of_host()[first_member]];
    std::vector<PortId> ports = routes.sets(node)[set].ports;
    std::ranges::stable_sort(ports, {},
                             [&](PortId port) { return load[graph.ports(node)[port].link]; });
    for (const PortId port : ports) {
      const NodeId next = graph.ports(node)[port].peer;
      if (!reached_by.try_emplace(next, node, port).second) continue;
      if (tree.contains(next)) {
        queue = {next};
        break;
      }
      queue.push_back(next);
    }
  }
  std::vector<Hop> way;
  for (NodeId node = queue.front(); node != leaf; node = way.back().first) {
    way.push_back(reached_by.at(node));
  }
  return way;
}

/// The tree has grown from a leaf. Its root moves to the middle of the longest way to that leaf,
/// which in a Clos fabric is the top.
void centre_root(const Graph& graph, std::span<const ReductionTrees::Member> members,
                 Junctions& tree) {
  std::vector<NodeId> longest;
  for (const auto& member : members) {
    std::vector<NodeId> way{graph.ports(member.first)[0].peer};
    while (const std::optional<PortId> up = tree.at(way.back()).parent) {
      way.push_back(graph.ports(way.back())[*up].peer);
    }
    if (way.size() > longest.size()) longest = std::move(way);
  }
  for (std::size_t root = longest.size() - 1; root > longest.size() / 2; --root) {
    const NodeId next = longest[root - 1];
    ReductionTrees::Junction& below = tree.at(next);
    tree.at(longest[root]) = {tree.at(longest[root]).children - 1,
                              graph.ports(next)[*below.parent].peer_port};
    below = {below.children + 1};
  }
}

}  // namespace

void ReductionTrees::add(const Graph& graph, const Routes& routes, std::span<const Member> members,
                         std::vector<std::uint32_t>& load) {
  const auto number = static_cast<std::uint32_t>(junctions_.size());
  Junctions& tree = junctions_.emplace_back();
  const HostId first = members[0].first;
  tree.try_emplace(graph.ports(first)[0].peer);
  for (const Member& member : members) {
    const NodeId leaf = graph.ports(member.first)[0].peer;
    const Place& place =
        places_[member] = {number, way_to_tree(graph, routes, leaf, first, tree, load)};
    for (const auto& [node, port] : place.links) {
      const Graph::End& end = graph.ports(node)[port];
      tree[node].parent = port;
      ++tree[end.peer].children;
      ++load[end.link];
    }
    ++tree[leaf].children;
  }
  centre_root(graph, members, tree);
  is_passed_.resize(graph.nodes());
  for (const auto& junction : tree) is_passed_[junction.first] = true;
}

}  // namespace weft
