// Each switch's next hops towards each host.
#pragma once

#include <span>
#include <vector>

#include "topology/graph.hpp"

namespace weft {

/// Ports of one switch that lie on paths of fewest hops to some hosts.
struct HopSet {
  std::vector<PortId> ports;
  /// The capacity behind each port, relative to the others. Empty where they are all alike.
  std::vector<float> weights;

  auto operator<=>(const HopSet&) const = default;
};

/// What a subnet manager programs: for every switch and host, one port and one layer.
struct PortTables {
  static constexpr PortId kNoPort = 0xffff;

  explicit PortTables(const Graph& graph)
      : hosts(graph.hosts()), ports(std::size_t{graph.switches()} * hosts, kNoPort) {}

  std::size_t index(NodeId node, HostId host) const {
    return std::size_t{node - hosts} * hosts + host;
  }
  PortId& port(NodeId node, HostId host) { return ports[index(node, host)]; }
  PortId port(NodeId node, HostId host) const { return ports[index(node, host)]; }

  std::uint32_t hosts;
  std::vector<PortId> ports;
  unsigned layers = 1;
  std::vector<std::uint8_t> layer_of =
      {};  ///< of routes that start at the switch; empty for one layer
};

/// Every switch's next hops. Hosts that hang off the same switches form one *edge*, and routes
/// are kept per edge as indices of shared sets, never per pair of hosts.
class Routes {
 public:
  using SetId = std::uint16_t;
  static constexpr SetId kNoRoute = 0;
  /// The host hangs off this very switch.
  static constexpr SetId kAttached = 1;

  /// Over the healthy graph.
  explicit Routes(const Graph& graph);
  /// `capacity` has each link's rate, and 0 for one that is down.
  Routes(const Graph& graph, const std::vector<Rate>& capacity);
  /// Each host is an edge of its own, and each set has one port.
  Routes(const Graph& graph, const PortTables& tables);

  std::span<const std::uint32_t> edge_of_host() const { return edge_of_host_; }
  /// A switch's set for each edge.
  std::span<const SetId> table(NodeId node) const {
    return {table_.data() + starts_[node - hosts()], edges_};
  }
  const std::vector<HopSet>& sets(NodeId node) const { return sets_[node - hosts()]; }

  /// Routes are free of deadlock if each layer has a lane of its own.
  unsigned layers() const { return layers_; }
  unsigned layer(NodeId first, HostId host) const {
    return layer_of_.empty() ? 0 : layer_of_[(first - hosts()) * hosts() + host];
  }

  /// Whether a packet that is handed to `node` can get to `host`.
  bool reaches(NodeId node, HostId host) const {
    return node < hosts() ? node == host : table(node)[edge_of_host_[host]] != kNoRoute;
  }

 private:
  class Builder;

  std::size_t hosts() const { return edge_of_host_.size(); }
  void share_rows();

  std::vector<std::uint32_t> edge_of_host_;
  std::size_t edges_ = 0;
  std::vector<SetId> table_;
  std::vector<std::size_t> starts_;  // of each switch's row, in `table_`
  std::vector<std::vector<HopSet>> sets_;
  unsigned layers_ = 1;
  std::vector<std::uint8_t> layer_of_;
};

std::vector<Rate> healthy_capacity(const Graph& graph);

}  // namespace weft
