#include "packet/partitioning.hpp"

#include <sched.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <numeric>

namespace weft {
namespace {

/// Windows of this length already hold a few packets of each link.
constexpr Time kLongEnough = 200_ns;
constexpr std::size_t kLargestGroup = 1100;

Time lookahead_of(const Link& link) { return link.cable.delay + wire_time(1_B, link.cable.rate); }

Time least_lookahead_from(const Scenario& scenario, Time threshold) {
  Time least = std::min(scenario.barrier, scenario.graph.servers().nvlink_delay);
  for (const Link& link : scenario.graph.links()) {
    if (lookahead_of(link) >= threshold) least = std::min(least, lookahead_of(link));
  }
  return least;
}

std::vector<std::vector<NodeId>> joined_by_links_under(const Graph& graph, Time threshold) {
  boost::disjoint_sets_with_storage<> sets(graph.nodes());
  for (const Link& link : graph.links()) {
    if (lookahead_of(link) < threshold) sets.union_set(link.a, link.b);
  }
  std::vector<std::vector<NodeId>> groups(graph.nodes());
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    groups[sets.find_set(std::size_t{node})].push_back(node);
  }
  std::erase_if(groups, [](const std::vector<NodeId>& group) { return group.size() < 2; });
  return groups;
}

}  // namespace

std::vector<unsigned> partition_nodes(const Graph& graph, unsigned threads) {
  std::vector<unsigned> partition(graph.nodes());
  if (threads == 1) return partition;
  const std::vector<int> height = graph.heights();
  std::vector<NodeId> order(graph.nodes());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&height](NodeId node) { return height[node]; });
  for (const NodeId node : order) {
    if (graph.is_host(node)) {
      partition[node] = static_cast<unsigned>(std::uint64_t{node} * threads / graph.hosts());
    }
    std::vector<unsigned> below;
    for (const Graph::End& end : graph.ports(node)) {
      if (height[end.peer] < height[node]) below.push_back(partition[end.peer]);
    }
    // Switches that sit above several threads spread over them in proportion.
    if (!below.empty()) partition[node] = below[pick(node * kGoldenRatio, below.size())];
  }
  return partition;
}

Time lookahead(const Scenario& scenario) { return least_lookahead_from(scenario, Time{}); }

Grouping group_nodes(const Scenario& scenario) {
  const Graph& graph = scenario.graph;
  const Time shortest = lookahead(scenario);
  // A group's nodes cost more to run, so it must buy much longer windows.
  for (Time threshold = kLongEnough; threshold > shortest; threshold = threshold / 2) {
    const Time window = least_lookahead_from(scenario, threshold);
    if (window < shortest * 4) break;
    std::vector<std::vector<NodeId>> groups = joined_by_links_under(graph, window);
    const std::size_t largest = std::ranges::max(groups, {}, &std::vector<NodeId>::size).size();
    if (largest <= kLargestGroup && largest < graph.nodes()) {
      return {window, shortest, std::move(groups)};
    }
  }
  return {shortest, shortest, {}};
}

unsigned useful_threads(const Scenario& scenario) {
  constexpr std::size_t kHostsPerThread = 256;
  std::size_t ranks = 0;
  for (const Job& job : scenario.jobs) ranks += job.workload->hosts().size();
  cpu_set_t allowed;
  const auto cores = static_cast<std::size_t>(
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1);
  return static_cast<unsigned>(std::clamp<std::size_t>(
      std::min<std::size_t>(ranks, scenario.graph.hosts()) / kHostsPerThread, 1, cores));
}

}  // namespace weft
