// The subnet manager's engine `ftree`.
#include <algorithm>
#include <tuple>

#include "topology/subnet/approach.hpp"
#include "topology/subnet/engines.hpp"

namespace weft {
namespace {

class FatTreeRouter {
 public:
  FatTreeRouter(const Graph& graph, const std::vector<Rate>& capacity)
      : graph_(graph),
        approach_(graph, capacity),
        height_(graph.heights()),
        tables_(graph),
        descents_(2 * graph.links().size()),
        uses_(2 * graph.links().size()),
        meets_path_of_(graph.nodes(), kNobody) {}

  PortTables route() && {
    for (HostId host = 0; host < graph_.hosts(); ++host) {
      approach_.aim_at(host);
      for (const Graph::End& end : graph_.ports(host)) {
        if (approach_.is_up(end) && !graph_.is_host(end.peer)) climb(end, host);
      }
      for (const NodeId node : approach_.order()) {
        if (meets_path_of_[node] != host) join(node, host);
      }
    }
    return std::move(tables_);
  }

 private:
  static constexpr HostId kNobody = ~0U;

  /// From the host to the top, by the switch and then the link that the fewest hosts descend so
  /// far.
  void climb(Graph::End step, HostId host) {
    while (true) {
      const NodeId node = step.peer;
      tables_.port(node, host) = step.peer_port;
      meets_path_of_[node] = host;
      std::map<NodeId, std::int64_t> by_switch;
      for (const Graph::End& end : graph_.ports(node)) {
        by_switch[end.peer] += descents_[channel_of(graph_, node, end)];
      }
      const auto cost = [&](const Graph::End& end) {
        return std::tuple(by_switch[end.peer], end.peer, descents_[channel_of(graph_, node, end)]);
      };
      const Graph::End* best = nullptr;
      for (const Graph::End& end : graph_.ports(node)) {
        const bool rises = approach_.is_up(end) && height_[end.peer] > height_[node];
        if (rises && (best == nullptr || cost(end) < cost(*best))) best = &end;
      }
      if (best == nullptr) return;
      ++descents_[channel_of(graph_, node, *best)];
      step = *best;
    }
  }

  void join(NodeId node, HostId host) {
    const auto meets = [&](const Graph::End& end) {
      return height_[end.peer] > height_[node] && meets_path_of_[end.peer] == host;
    };
    const PortId port = approach_.best_port(node, [&](PortId, const Graph::End& end) {
      return std::pair(!meets(end), uses_[channel_of(graph_, node, end)]);
    });
    const Graph::End& end = graph_.ports(node)[port];
    tables_.port(node, host) = port;
    ++uses_[channel_of(graph_, node, end)];
    if (meets(end)) meets_path_of_[node] = host;
  }

  const Graph& graph_;
  Approach approach_;
  std::vector<int> height_;
  PortTables tables_;
  std::vector<std::int64_t> descents_;
  std::vector<std::int64_t> uses_;
  std::vector<HostId> meets_path_of_;
};

}  // namespace

bool is_tree(const Graph& graph) {
  const std::vector<int> height = graph.heights();
  return std::ranges::none_of(graph.links(), [&](const Link& link) {
    return height[link.a] == height[link.b] && height[link.a] > 0;
  });
}

PortTables ftree_tables(const Graph& graph, const std::vector<Rate>& capacity) {
  return FatTreeRouter(graph, capacity).route();
}

}  // namespace weft
