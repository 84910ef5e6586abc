#include "topology/routes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <unordered_map>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/spelling.hpp"

namespace weft {

/// Edges with the same neighbours, such as the leaves of one pod, look alike from any switch
/// further off. One search serves them all, which keeps set-up short on large fabrics.
class Routes::Builder {
 public:
  Builder(Routes& routes, const Graph& graph, const std::vector<Rate>& capacity)
      : routes_(routes),
        graph_(graph),
        capacity_(capacity),
        known_sets_(graph.switches()),
        last_set_(graph.switches(), kNoRoute),
        distance_(graph.nodes()),
        onward_(graph.nodes()),
        toward_(graph.nodes()) {}

  void build() {
    find_edges();
    routes_.edges_ = edges_.size();
    if (std::ssize(edges_) * graph_.switches() > limits::kRouteEntries) {
      refuse({},
             "topology: {} switches times {} leaves are past the limit of {} routes; use larger "
             "switches",
             graph_.switches(), edges_.size(), with_commas(limits::kRouteEntries));
    }
    routes_.table_.assign(edges_.size() * graph_.switches(), kNoRoute);
    routes_.sets_.assign(graph_.switches(), std::vector<HopSet>(2));
    std::map<Neighbours, std::vector<std::uint32_t>> alike;
    for (std::uint32_t edge = 0; edge < edges_.size(); ++edge) {
      alike[neighbours_of(edges_[edge])].push_back(edge);
    }
    for (const auto& [neighbours, edges] : alike) {
      route_from_afar(neighbours, edges);
      for (const std::uint32_t edge : edges) route_last_hops(neighbours, edge);
    }
  }

 private:
  using Switches = std::vector<NodeId>;
  /// Switches, each with its capacity into an edge.
  using Neighbours = std::map<NodeId, Rate>;
  static constexpr int kUnreached = std::numeric_limits<int>::max();

  bool forwards(const Graph::End& end) const {
    return !graph_.is_host(end.peer) && capacity_[end.link] > Rate{};
  }
  SetId& entry(NodeId node, std::uint32_t edge) {
    return routes_.table_[(node - graph_.hosts()) * edges_.size() + edge];
  }

  void find_edges() {
    std::map<Switches, std::uint32_t> known;
    for (HostId host = 0; host < graph_.hosts(); ++host) {
      Switches attached;
      for (const Graph::End& end : graph_.ports(host)) {
        if (forwards(end)) attached.push_back(end.peer);
      }
      std::ranges::sort(attached);
      attached.erase(std::unique(attached.begin(), attached.end()), attached.end());
      const auto [edge, added] = known.emplace(attached, edges_.size());
      if (added) edges_.push_back(attached);
      routes_.edge_of_host_.push_back(edge->second);
    }
  }

  Neighbours neighbours_of(const Switches& edge) const {
    Neighbours neighbours;
    for (const NodeId member : edge) {
      for (const Graph::End& end : graph_.ports(member)) {
        if (forwards(end)) neighbours[end.peer] += capacity_[end.link];
      }
    }
    return neighbours;
  }

  void route_from_afar(const Neighbours& neighbours, const std::vector<std::uint32_t>& edges) {
    std::fill(distance_.begin() + graph_.hosts(), distance_.end(), kUnreached);
    Switches order;
    for (const auto& [node, capacity] : neighbours) {
      distance_[node] = 1;
      onward_[node] = capacity.real();
      order.push_back(node);
    }
    HopSet set;
    for (std::size_t done = 0; done < order.size(); ++done) {
      const NodeId node = order[done];
      const std::span<const Graph::End> ports = graph_.ports(node);
      set.ports.clear();
      set.weights.clear();
      for (std::size_t port = 0; port < ports.size(); ++port) {
        if (!forwards(ports[port])) continue;
        int& distance = distance_[ports[port].peer];
        if (distance < distance_[node]) set.ports.push_back(static_cast<PortId>(port));
        if (distance != kUnreached) continue;
        distance = distance_[node] + 1;
        order.push_back(ports[port].peer);
      }
      if (set.ports.empty()) continue;
      onward_[node] = weigh(node, set, [this](NodeId next) { return onward_[next]; });
      const SetId id = intern(node, set);
      for (const std::uint32_t edge : edges) entry(node, edge) = id;
    }
  }

  void route_last_hops(const Neighbours& neighbours, std::uint32_t edge) {
    std::map<NodeId, HopSet> sets;
    for (const NodeId member : edges_[edge]) {
      for (const Graph::End& end : graph_.ports(member)) {
        if (neighbours.contains(end.peer) && forwards(end)) {
          sets[end.peer].ports.push_back(end.peer_port);
        }
      }
    }
    for (auto& [node, set] : sets) {
      weigh(node, set, [](NodeId) { return 1.0; });
      entry(node, edge) = intern(node, set);
    }
    for (const NodeId member : edges_[edge]) entry(member, edge) = kAttached;
  }

  /// A next switch's share is the lesser of its links' capacity and its onward capacity, each
  /// relative to the best next switch. Gives the capacity that `node` has onward.
  template <class Onward>
  double weigh(NodeId node, HopSet& set, Onward onward) {
    const std::span<const Graph::End> ports = graph_.ports(node);
    for (const PortId port : set.ports) toward_[ports[port].peer] = 0;
    double best_toward = 0;
    double best_onward = 0;
    for (const PortId port : set.ports) {
      const Graph::End& end = ports[port];
      toward_[end.peer] += capacity_[end.link].real();
      best_toward = std::max(best_toward, toward_[end.peer]);
      best_onward = std::max(best_onward, onward(end.peer));
    }
    double total = 0;
    for (const PortId port : set.ports) {
      const Graph::End& end = ports[port];
      const double share =
          std::min(toward_[end.peer] / best_toward, onward(end.peer) / best_onward);
      const double weight = share * capacity_[end.link].real() / toward_[end.peer];
      set.weights.push_back(static_cast<float>(weight));
      total += weight;
    }
    const auto [least, most] = std::ranges::minmax(set.weights);
    if (most - least < 1e-4F * most) set.weights.clear();
    return total * best_toward;
  }

  SetId intern(NodeId node, const HopSet& set) {
    std::vector<HopSet>& sets = routes_.sets_[node - graph_.hosts()];
    // Most searches leave a switch by the same ports as the last one did.
    SetId& last = last_set_[node - graph_.hosts()];
    if (last != kNoRoute && sets[last] == set) return last;
    const auto [known, added] = known_sets_[node - graph_.hosts()].try_emplace(set, sets.size());
    if (added) {
      WEFT_CHECK(sets.size() <= std::numeric_limits<SetId>::max(), "{} has too many next-hop sets",
                 graph_.name(node));
      sets.push_back(known->first);
    }
    return last = known->second;
  }

  Routes& routes_;
  const Graph& graph_;
  const std::vector<Rate>& capacity_;
  std::vector<Switches> edges_;
  std::vector<std::map<HopSet, SetId>> known_sets_;
  std::vector<SetId> last_set_;
  std::vector<int> distance_;
  std::vector<double> onward_;
  std::vector<double> toward_;
};

Routes::Routes(const Graph& graph) : Routes(graph, healthy_capacity(graph)) {}

Routes::Routes(const Graph& graph, const std::vector<Rate>& capacity) {
  Builder(*this, graph, capacity).build();
  share_rows();
  for (std::vector<HopSet>& sets : sets_) sets.shrink_to_fit();
}

/// The cores of a fabric have one table between them, and so have the spines of a pod. A leaf's has
/// the same set for every edge but its own, so it is some stretch of one row of twice the length.
void Routes::share_rows() {
  std::unordered_map<std::string_view, std::size_t> start_of_row;
  std::map<SetId, std::size_t> middle_of_leaves;
  std::vector<SetId> table;
  for (std::size_t index = 0; index < sets_.size(); ++index) {
    const std::span row(table_.data() + index * edges_, edges_);
    const auto own = std::ranges::find(row, kAttached);
    const SetId other = own == row.end()     ? kAttached
                        : own == row.begin() ? row.back()
                                             : row.front();
    if (other != kAttached && std::ranges::count(row, other) + 1 == std::ssize(row)) {
      const auto [middle, added] = middle_of_leaves.try_emplace(other, table.size() + edges_);
      if (added) table.resize(middle->second + edges_, other);
      table[middle->second] = kAttached;
      starts_.push_back(middle->second - static_cast<std::size_t>(own - row.begin()));
      continue;
    }
    const std::string_view bytes(reinterpret_cast<const char*>(row.data()), row.size_bytes());
    const auto [start, added] = start_of_row.try_emplace(bytes, table.size());
    if (added) table.insert(table.end(), row.begin(), row.end());
    starts_.push_back(start->second);
  }
  table_ = std::move(table);
}

Routes::Routes(const Graph& graph, const PortTables& tables)
    : edge_of_host_(graph.hosts()),
      edges_(graph.hosts()),
      layers_(tables.layers),
      layer_of_(tables.layer_of) {
  constexpr SetId kFirstPort = 2;
  std::iota(edge_of_host_.begin(), edge_of_host_.end(), 0);
  for (std::size_t index = 0; index < graph.switches(); ++index) starts_.push_back(index * edges_);
  table_.reserve(tables.ports.size());
  for (const PortId port : tables.ports) {
    table_.push_back(port == PortTables::kNoPort ? kNoRoute
                                                 : static_cast<SetId>(kFirstPort + port));
  }
  for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) {
    std::vector<HopSet>& sets = sets_.emplace_back(kFirstPort);
    for (std::size_t port = 0; port < graph.ports(node).size(); ++port) {
      sets.push_back({{static_cast<PortId>(port)}, {}});
    }
  }
}

std::vector<Rate> healthy_capacity(const Graph& graph) {
  std::vector<Rate> capacity;
  capacity.reserve(graph.links().size());
  for (const Link& link : graph.links()) capacity.push_back(link.cable.rate);
  return capacity;
}

}  // namespace weft
