#include "packet/queue_bounds.hpp"

#include <algorithm>

namespace weft {
namespace {

/// Bounds a queue that the user has made as good as endless.
constexpr Time kLongestQueue = 10_s;

/// Between the longest and the shortest cable to another switch.
Time spread_of_delays(const Graph& graph, NodeId node) {
  Time least = kNever;
  Time most;
  for (const Graph::End& end : graph.ports(node)) {
    if (graph.is_host(end.peer)) continue;
    least = std::min(least, graph.cable(end).delay);
    most = std::max(most, graph.cable(end).delay);
  }
  return most - std::min(least, most);
}

}  // namespace

QueueBounds queue_bounds(const Scenario& scenario, const PathCosts& costs, Time longest_rtt) {
  const Graph& graph = scenario.graph;
  const Bytes frame = scenario.largest_frame;
  QueueBounds bounds;
  Time shortest = kLongestQueue;
  std::vector<PathCosts::Pipeline> delays;
  for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) {
    const SwitchConfig& config = scenario.switch_config(node);
    Time wait;
    for (const Graph::End& end : graph.ports(node)) {
      const Rate rate = graph.cable(end).rate;
      const Bytes product = frame * divide_up(bytes_in(longest_rtt, rate).count(), frame.count());
      const Bytes trim_at =
          config.trimming ? config.trimming->threshold.value_or(product) : product;
      const Bytes full = std::min({trim_at, config.pool, bytes_in(kLongestQueue, rate)});
      const Time queue = wire_time(full, rate);
      bounds.longest = std::max(bounds.longest, queue);
      shortest = std::min(shortest, queue);
      wait = std::max(wait, queue + wire_time(frame, rate) * 2);  // the frame ahead, and its own
    }
    // The packet and its reply may each take the longer cable.
    delays.push_back({config.latency + wait + spread_of_delays(graph, node) * 2});
  }
  bounds.skew = PathCosts(graph, std::move(delays)).longest().fixed - costs.longest().fixed;
  // In one plane, all of a connection's packets pass the last queue in order.
  if (graph.planes() == 1) bounds.skew -= std::min(shortest, bounds.skew);
  return bounds;
}

}  // namespace weft
