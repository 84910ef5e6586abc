#include "topology/path_costs.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <map>

namespace weft {
namespace {

constexpr PathCost kNoPath{kNever, std::numeric_limits<double>::infinity()};

PathCost operator+(const PathCost& a, const PathCost& b) {
  if (a.fixed == kNever || b.fixed == kNever) return kNoPath;
  return {a.fixed + b.fixed, a.picos_per_byte + b.picos_per_byte};
}

PathCost least(const PathCost& a, const PathCost& b) {
  return {std::min(a.fixed, b.fixed), std::min(a.picos_per_byte, b.picos_per_byte)};
}

std::optional<PathCost> if_any(const PathCost& cost) {
  return cost.fixed == kNever ? std::nullopt : std::optional(cost);
}

}  // namespace

PathCosts::PathCosts(const Graph& graph, std::vector<Pipeline> pipelines)
    : graph_(graph),
      pipelines_(std::move(pipelines)),
      column_(graph.switches()),
      row_(graph.switches()) {
  const auto to_host = [&graph](const Graph::End& end) { return graph.is_host(end.peer); };
  for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) {
    if (std::ranges::none_of(graph.ports(node), to_host)) continue;
    column_[node - graph.hosts()] = static_cast<std::uint32_t>(leaves_.size());
    leaves_.push_back(node);
  }
  std::map<Entries, std::uint32_t> known;
  for (const NodeId leaf : leaves_) {
    Entries entries;
    for (const Graph::End& end : graph.ports(leaf)) {
      if (!to_host(end)) entries.emplace_back(end.peer, crossing(leaf, end));
    }
    const auto [row, added] = known.emplace(entries, rows_.size());
    if (added) rows_.push_back(search(entries));
    row_[leaf - graph.hosts()] = row->second;
  }
}

double PathCosts::picos_per_byte(const Cable& cable, NodeId receiver) const {
  const bool is_cut = !graph_.is_host(receiver) &&
                      cable.rate >= pipelines_[receiver - graph_.hosts()].cuts_through_from;
  return is_cut ? 0 : 8 * (1_s).real() / cable.rate.real();
}

/// Towards `node`: the pipeline of the switch at the link's far end, and the link.
PathCost PathCosts::crossing(NodeId node, const Graph::End& end) const {
  const Cable& cable = graph_.cable(end);
  const Time pipeline =
      graph_.is_host(end.peer) ? Time{} : pipelines_[end.peer - graph_.hosts()].latency;
  return {cable.delay + pipeline, picos_per_byte(cable, node)};
}

/// From the ingress of each leaf to the ingress of the leaf that `entries` surround.
std::vector<PathCost> PathCosts::search(const Entries& entries) const {
  const NodeId first = graph_.hosts();
  std::vector<PathCost> costs(graph_.switches(), kNoPath);
  std::vector<bool> waiting(graph_.switches());
  std::deque<NodeId> queue;
  const auto offer = [&](NodeId node, const PathCost& cost) {
    const PathCost better = least(costs[node - first], cost);
    if (better == costs[node - first]) return;
    costs[node - first] = better;
    if (!waiting[node - first]) queue.push_back(node);
    waiting[node - first] = true;
  };
  for (const auto& [node, cost] : entries) offer(node, cost);
  for (; !queue.empty(); queue.pop_front()) {
    const NodeId node = queue.front();
    waiting[node - first] = false;
    for (const Graph::End& end : graph_.ports(node)) {
      if (!graph_.is_host(end.peer)) offer(end.peer, costs[node - first] + crossing(node, end));
    }
  }
  std::vector<PathCost> row;
  row.reserve(leaves_.size());
  for (const NodeId leaf : leaves_) row.push_back(costs[leaf - first]);
  return row;
}

std::optional<PathCost> PathCosts::from_port(const Graph::End& first, HostId to) const {
  if (graph_.is_host(first.peer)) return if_any(first.peer == to ? crossing(to, first) : kNoPath);
  const NodeId switch0 = graph_.hosts();
  PathCost onward = kNoPath;
  for (const Graph::End& last : graph_.ports(to)) {
    if (graph_.is_host(last.peer)) continue;
    const PathCost middle = last.peer == first.peer
                                ? PathCost{}
                                : rows_[row_[last.peer - switch0]][column_[first.peer - switch0]];
    onward = least(onward, middle + crossing(to, last));
  }
  // The first switch's pipeline is part of `onward` already.
  const Cable& cable = graph_.cable(first);
  return if_any(onward + PathCost{cable.delay, picos_per_byte(cable, first.peer)});
}

PathCost PathCosts::longest() const {
  const auto widen = [](PathCost& most, const PathCost& cost) {
    if (cost.fixed != kNever) {
      most = {std::max(most.fixed, cost.fixed), std::max(most.picos_per_byte, cost.picos_per_byte)};
    }
  };
  PathCost middle;
  std::vector<std::size_t> leaves_in_row(rows_.size());
  for (const NodeId leaf : leaves_) ++leaves_in_row[row_[leaf - graph_.hosts()]];
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    for (std::size_t column = 0; column < leaves_.size(); ++column) {
      const bool to_itself =
          row_[leaves_[column] - graph_.hosts()] == row && leaves_in_row[row] == 1;
      if (!to_itself) widen(middle, rows_[row][column]);
    }
  }
  PathCost last;
  Time first_delay;
  for (HostId host = 0; host < graph_.hosts(); ++host) {
    for (const Graph::End& end : graph_.ports(host)) {
      widen(last, crossing(host, end));
      first_delay = std::max(first_delay, graph_.cable(end).delay);
    }
  }
  return PathCost{first_delay, last.picos_per_byte} + middle + last;
}

std::optional<PathCost> PathCosts::between(HostId from, HostId to) const {
  PathCost cost = kNoPath;
  for (const Graph::End& first : graph_.ports(from)) {
    cost = least(cost, from_port(first, to).value_or(kNoPath));
  }
  return if_any(cost);
}

}  // namespace weft
