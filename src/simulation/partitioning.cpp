#include "simulation/partitioning.hpp"

#include <sched.h>

#include <algorithm>

namespace weft {

std::vector<unsigned> partition_nodes(const Graph& graph, unsigned threads) {
  std::vector<unsigned> partition(graph.nodes());
  if (threads == 1) return partition;
  constexpr int kUnreached = -1;
  std::vector<int> tier(graph.nodes(), kUnreached);
  std::vector<NodeId> order;
  for (HostId host = 0; host < graph.hosts(); ++host) {
    partition[host] = static_cast<unsigned>(std::uint64_t{host} * threads / graph.hosts());
    tier[host] = 0;
    order.push_back(host);
  }
  for (std::size_t done = 0; done < order.size(); ++done) {
    const NodeId node = order[done];
    std::vector<unsigned> below;
    for (const Graph::End& end : graph.ports(node)) {
      if (tier[end.peer] == kUnreached) {
        tier[end.peer] = tier[node] + 1;
        order.push_back(end.peer);
      } else if (tier[end.peer] < tier[node]) {
        below.push_back(partition[end.peer]);
      }
    }
    // Switches that sit above several threads spread over them in proportion.
    if (!below.empty()) partition[node] = below[pick(node * kGoldenRatio, below.size())];
  }
  return partition;
}

Time lookahead(const Scenario& scenario) {
  Time least = scenario.barrier;
  for (const Link& link : scenario.graph.links())
    least = std::min(least, link.cable.delay + wire_time(1_B, link.cable.rate));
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
