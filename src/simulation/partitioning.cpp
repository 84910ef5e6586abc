#include "simulation/partitioning.hpp"

#include <sched.h>

#include <algorithm>
#include <numeric>

namespace weft {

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

Time lookahead(const Scenario& scenario) {
  Time least = std::min(scenario.barrier, scenario.graph.servers().nvlink_delay);
  for (const Link& link : scenario.graph.links()) {
    least = std::min(least, link.cable.delay + wire_time(1_B, link.cable.rate));
  }
  return least;
}

unsigned default_threads(const Scenario& scenario) {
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
