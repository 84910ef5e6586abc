// The subnet manager's engine `minhop`.
#include <algorithm>

#include "topology/subnet/approach.hpp"
#include "topology/subnet/engines.hpp"

namespace weft {
namespace {

/// A switch chooses on its own counts alone. So it takes all the hosts of an edge at once, and
/// finds the ports that lead there once.
class MinHop {
 public:
  using Hosts = std::span<const HostId>;

  MinHop(const Graph& graph, const std::vector<Rate>& capacity)
      : graph_(graph),
        approach_(graph, capacity),
        tables_(graph),
        hosts_on_(graph.nodes()),
        order_(routing_order(graph)) {
    for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) {
      hosts_on_[node].resize(graph.ports(node).size());
    }
  }

  void keep(const PortTables& previous) {
    for_each_way([&](NodeId node, Hosts hosts) {
      for (const HostId host : hosts) {
        const PortId old = previous.port(node, host);
        if (old != PortTables::kNoPort && approach_.is_nearer(node, graph_.ports(node)[old])) {
          route(node, host, old);
        }
      }
    });
  }

  PortTables complete() && {
    for_each_way([&](NodeId node, Hosts hosts) { deal(node, hosts); });
    return std::move(tables_);
  }

 private:
  /// Visits every switch with each run of hosts to which the same ports lead.
  template <class Visit>
  void for_each_way(Visit visit) {
    for (auto first = order_.begin(); first != order_.end();) {
      const std::vector<NodeId> attached = approach_.switches_of(*first);
      const auto last = std::find_if(first, order_.end(), [&](HostId host) {
        return approach_.switches_of(host) != attached;
      });
      for (auto host = first; host != last; ++host) {
        approach_.aim_at(*host);
        for (const NodeId node : attached) visit(node, Hosts(host, 1));
      }
      for (const NodeId node : std::span(approach_.order()).subspan(attached.size())) {
        visit(node, Hosts(first, last));
      }
      first = last;
    }
  }

  void deal(NodeId node, Hosts hosts) {
    const std::span<const Graph::End> ports = graph_.ports(node);
    nearer_.clear();
    for (std::size_t port = 0; port < ports.size(); ++port) {
      if (approach_.is_nearer(node, ports[port])) nearer_.push_back(static_cast<PortId>(port));
    }
    const auto load = [&](PortId port) { return hosts_on_[node][port]; };
    auto next = nearer_.end();
    for (const HostId host : hosts) {
      if (tables_.port(node, host) != PortTables::kNoPort) continue;
      if (next == nearer_.end()) next = std::ranges::min_element(nearer_, {}, load);
      const std::uint32_t least = load(*next);
      route(node, host, *next);
      next = std::ranges::find(next + 1, nearer_.end(), least, load);
    }
  }

  void route(NodeId node, HostId host, PortId port) {
    tables_.port(node, host) = port;
    ++hosts_on_[node][port];
  }

  const Graph& graph_;
  Approach approach_;
  PortTables tables_;
  std::vector<std::vector<std::uint32_t>> hosts_on_;  // by switch and port
  std::vector<HostId> order_;
  std::vector<PortId> nearer_;
};

}  // namespace

PortTables minhop_tables(const Graph& graph, const std::vector<Rate>& capacity,
                         const PortTables* previous) {
  MinHop engine(graph, capacity);
  if (previous != nullptr) engine.keep(*previous);
  return std::move(engine).complete();
}

}  // namespace weft
