#include "packet/deadlock.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/archive.hpp"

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

/// A queue of a switch that has a blocked one, and one of the ports that feed it.
struct Feed {
  QueueId queue;
  PortId ingress = 0;
  bool blocked = false;
  bool ingress_may_change = false;  ///< a pause or a resume is about to leave by it
};

std::vector<Feed> list_feeds(const Graph& graph, const Fabric& fabric) {
  std::vector<Feed> feeds;
  for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) {
    if (!fabric.has(node) || !fabric.switch_at(node).has_blocked_queue()) continue;
    const Switch& own = fabric.switch_at(node);
    for (const Switch::QueueState& queue : own.queues_in_use()) {
      for (const PortId ingress : queue.fed_by) {
        feeds.push_back({{node, queue.port, queue.lane},
                         ingress,
                         queue.blocked,
                         own.is_about_to_pause_or_resume(ingress)});
      }
    }
  }
  return feeds;
}

WaitsFor blocked_queues(const Graph& graph, const std::vector<Feed>& feeds) {
  WaitsFor waits;
  std::map<QueueId, std::vector<QueueId>> holders;
  for (const Feed& feed : feeds) {
    if (!feed.ingress_may_change) {
      holders[{feed.queue.node, feed.ingress, feed.queue.lane}].push_back(feed.queue);
    }
    if (feed.blocked) waits[feed.queue] = {};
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

Stop find_deadlock(const Scenario& scenario, const Fabric& fabric,
                   const InFlightLister& for_each_in_flight, Processes* processes) {
  const Graph& graph = scenario.graph;
  WaitsFor waits = blocked_queues(graph, all_gather(processes, list_feeds(graph, fabric)));
  keep_the_stuck(waits);
  if (waits.empty()) return {};
  std::vector<QueueId> relieved;
  for_each_in_flight([&](NodeId node, const Packet& packet) {
    if (packet.kind == PacketKind::credit) relieved.push_back({node, packet.port, packet.lane});
    if (packet.in_lane()) relieved.push_back(far_end(graph, {node, packet.port, packet.lane}));
    for (Lane lane = 0; packet.kind == PacketKind::pause && lane < kPriorities; ++lane) {
      if ((packet.signal >> lane & 1U) == 0) relieved.push_back({node, packet.port, lane});
    }
  });
  for (const QueueId& queue : all_gather(processes, std::move(relieved))) waits.erase(queue);
  keep_the_stuck(waits);
  if (waits.empty()) return {};

  std::vector<QueueId> walk = {waits.begin()->first};
  for (std::set<QueueId> seen; seen.insert(walk.back()).second;) {
    walk.push_back(waits.at(walk.back()).front());
  }
  std::string cycle;
  for (auto queue = std::ranges::find(walk, walk.back()); queue != walk.end(); ++queue) {
    cycle += (cycle.empty() ? "" : " -> ") + graph.name(queue->node);
  }
  return {Stop::Cause::deadlock,
          fmt::format("a {} deadlock in priority {}: the links {} each wait for the next",
                      scenario.credits() ? "credit" : "PFC",
                      scenario.priorities[walk.back().lane / scenario.lanes_per_class], cycle)};
}

}  // namespace weft
