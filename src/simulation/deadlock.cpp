#include "simulation/deadlock.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace weft {
namespace {

struct QueueId {
  NodeId node = 0;
  PortId port = 0;
  Lane lane = 0;

  auto operator<=>(const QueueId&) const = default;
};

/// For each blocked queue, the queues of the next switch that hold what it sent.
using WaitsFor = std::map<QueueId, std::vector<QueueId>>;

QueueId far_end(const Graph& graph, const QueueId& queue) {
  const Graph::End& end = graph.ports(queue.node)[queue.port];
  return {end.peer, end.peer_port, queue.lane};
}

WaitsFor blocked_queues(const Graph& graph, const Fabric& fabric) {
  WaitsFor waits;
  std::map<QueueId, std::vector<QueueId>> holders;
  for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) {
    const Switch& own = fabric.switches()[node - graph.hosts()];
    if (!own.has_blocked_queue()) continue;
    for (const Switch::QueueState& queue : own.queues_in_use()) {
      const QueueId id{node, queue.port, queue.lane};
      for (const PortId ingress : queue.fed_by) holders[{node, ingress, queue.lane}].push_back(id);
      const QueueId next = far_end(graph, id);
      if (!queue.blocked || graph.is_host(next.node)) continue;
      if (!fabric.switches()[next.node - graph.hosts()].is_about_to_pause_or_resume(next.port)) {
        waits[id] = {};
      }
    }
  }
  for (auto& [queue, awaited] : waits) awaited = holders[far_end(graph, queue)];
  return waits;
}

/// A queue may yet move if any that it waits for may.
void keep_the_stuck(WaitsFor& waits) {
  const auto is_stuck = [&waits](const QueueId& queue) { return waits.contains(queue); };
  const auto may_move = [&](const WaitsFor::value_type& entry) {
    return entry.second.empty() || !std::ranges::all_of(entry.second, is_stuck);
  };
  while (std::erase_if(waits, may_move) > 0) {
  }
}

}  // namespace

std::string find_deadlock(const Scenario& scenario, const Fabric& fabric,
                          const InFlightLister& for_each_in_flight) {
  const Graph& graph = scenario.graph;
  WaitsFor waits = blocked_queues(graph, fabric);
  keep_the_stuck(waits);
  if (waits.empty()) return "";
  for_each_in_flight([&](NodeId node, const Packet& packet) {
    if (packet.kind == PacketKind::credit) waits.erase({node, packet.port, packet.lane});
    if (packet.in_lane()) waits.erase(far_end(graph, {node, packet.port, packet.lane}));
    for (Lane lane = 0; packet.kind == PacketKind::pause && lane < kPriorities; ++lane) {
      if ((packet.signal >> lane & 1U) == 0) waits.erase({node, packet.port, lane});
    }
  });
  keep_the_stuck(waits);
  if (waits.empty()) return "";

  std::vector<QueueId> walk = {waits.begin()->first};
  for (std::set<QueueId> seen; seen.insert(walk.back()).second;) {
    walk.push_back(waits.at(walk.back()).front());
  }
  std::string cycle;
  for (auto queue = std::ranges::find(walk, walk.back()); queue != walk.end(); ++queue) {
    cycle += (cycle.empty() ? "" : " -> ") + graph.name(queue->node);
  }
  return fmt::format("a {} deadlock in priority {}: the links {} each wait for the next",
                     scenario.credits() ? "credit" : "PFC",
                     scenario.priorities[walk.back().lane / scenario.lanes_per_class], cycle);
}

}  // namespace weft
