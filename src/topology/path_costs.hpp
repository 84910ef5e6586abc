// How long the empty fabric takes between any two hosts.
#pragma once

#include <optional>
#include <vector>

#include "topology/graph.hpp"

namespace weft {

/// The least time that a frame needs along any path, through empty queues.
struct PathCost {
  Time fixed;                 ///< cables and switch pipelines
  double picos_per_byte = 0;  ///< one serialisation for each link that is not cut through

  Time of(Bytes frame) const {
    return fixed + Time(static_cast<std::int64_t>(frame.real() * picos_per_byte));
  }
  auto operator<=>(const PathCost&) const = default;
};

/// Path costs between all hosts. Each of a cost's two parts is the least on its own, so the sum
/// is a lower bound even where the nearest path is not the fastest.
class PathCosts {
 public:
  struct Pipeline {
    Time latency;
    Rate cuts_through_from =
        Rate::max();  ///< the rate of the links whose packets it does not store
  };

  /// With a pipeline for each switch.
  PathCosts(const Graph& graph, std::vector<Pipeline> pipelines);

  /// Leaving by one port of a host. Nothing where there is no path.
  std::optional<PathCost> from_port(const Graph::End& first, HostId to) const;
  std::optional<PathCost> between(HostId from, HostId to) const;

  /// No pair of hosts that has a path costs more.
  PathCost longest() const;

 private:
  using Entries = std::vector<std::pair<NodeId, PathCost>>;

  double picos_per_byte(const Cable& cable, NodeId receiver) const;
  PathCost crossing(NodeId node, const Graph::End& end) const;
  std::vector<PathCost> search(const Entries& entries) const;

  const Graph& graph_;
  std::vector<Pipeline> pipelines_;
  /// Per switch, for those that have hosts: its column, and the row that holds costs into it.
  /// Leaves with the same links to the same neighbours share a row.
  std::vector<std::uint32_t> column_;
  std::vector<std::uint32_t> row_;
  std::vector<NodeId> leaves_;
  std::vector<std::vector<PathCost>> rows_;
};

}  // namespace weft
