// Splits routes into layers that have no credit loop, for `dfsssp`.
#include <algorithm>

#include "topology/subnet/approach.hpp"
#include "topology/subnet/engines.hpp"

namespace weft {
namespace {

struct Route {
  NodeId first = 0;
  HostId host = 0;
};

/// Calls `visit(from, end)` for each link between switches along a route.
template <class Visit>
void follow(const Graph& graph, const PortTables& tables, const Route& route, Visit visit) {
  for (NodeId node = route.first; tables.port(node, route.host) != PortTables::kNoPort;) {
    const Graph::End& end = graph.ports(node)[tables.port(node, route.host)];
    if (graph.is_host(end.peer)) return;
    visit(node, end);
    node = end.peer;
  }
}

/// The channel dependency graph of one layer: an edge joins two links that a route takes in a row.
class Dependencies {
 public:
  Dependencies(const Graph& graph, const PortTables& tables, const std::vector<Route>& routes)
      : graph_(graph),
        tables_(tables),
        routes_(routes),
        moved_(routes.size()),
        edges_(2 * graph.links().size()),
        state_(edges_.size()) {
    for (std::size_t index = 0; index < routes.size(); ++index) {
      for_each_edge(index, [index](Edge& edge) {
        edge.routes.push_back(index);
        ++edge.remaining;
      });
    }
  }

  /// Cuts each cycle at the edge that has the fewest routes, and gives the routes that had to go.
  std::vector<Route> break_cycles() {
    for (std::size_t start = 0; start < edges_.size(); ++start) {
      while (state_[start] != State::clean) search_from(start);
    }
    std::vector<Route> moved;
    for (std::size_t index = 0; index < routes_.size(); ++index) {
      if (moved_[index]) moved.push_back(routes_[index]);
    }
    return moved;
  }

 private:
  struct Edge {
    std::vector<std::size_t> routes;
    std::size_t remaining = 0;
  };
  /// Edges are only ever removed, so a channel that leads to no cycle never will.
  enum class State : std::uint8_t { unseen, on_path, clean };

  template <class Change>
  void for_each_edge(std::size_t route, Change change) {
    std::optional<std::size_t> previous;
    follow(graph_, tables_, routes_[route], [&](NodeId from, const Graph::End& end) {
      const std::size_t channel = channel_of(graph_, from, end);
      if (previous) change(edges_[*previous][channel]);
      previous = channel;
    });
  }

  /// Ends when `start` is clean, or after cutting one cycle.
  void search_from(std::size_t start) {
    std::vector<std::size_t> path = {start};
    while (!path.empty()) {
      state_[path.back()] = State::on_path;
      const auto& out = edges_[path.back()];
      const auto open = std::ranges::find_if(out, [this](const auto& edge) {
        return edge.second.remaining > 0 && state_[edge.first] != State::clean;
      });
      if (open == out.end()) {
        state_[path.back()] = State::clean;
        path.pop_back();
        continue;
      }
      const bool closes_cycle = state_[open->first] == State::on_path;
      path.push_back(open->first);
      if (!closes_cycle) continue;
      cut({std::ranges::find(path, path.back()), path.end()});
      for (const std::size_t channel : path) state_[channel] = State::unseen;
      return;
    }
  }

  void cut(std::span<const std::size_t> cycle) {
    const Edge* weakest = &edges_[cycle[0]][cycle[1]];
    for (std::size_t i = 1; i + 1 < cycle.size(); ++i) {
      const Edge& edge = edges_[cycle[i]][cycle[i + 1]];
      if (edge.remaining < weakest->remaining) weakest = &edge;
    }
    for (const std::size_t route : weakest->routes) {
      if (!moved_[route]) for_each_edge(route, [](Edge& edge) { --edge.remaining; });
      moved_[route] = true;
    }
  }

  const Graph& graph_;
  const PortTables& tables_;
  const std::vector<Route>& routes_;
  std::vector<bool> moved_;
  std::vector<std::map<std::size_t, Edge>> edges_;
  std::vector<State> state_;
};

/// Calls `visit(route)` for the routes from every switch that has hosts.
template <class Visit>
void for_each_route(const Graph& graph, const std::vector<int>& height, Visit visit) {
  for (NodeId first = graph.hosts(); first < graph.nodes(); ++first) {
    for (HostId host = 0; height[first] == 1 && host < graph.hosts(); ++host) {
      visit(Route{first, host});
    }
  }
}

}  // namespace

bool assign_layers(const Graph& graph, PortTables& tables, unsigned most) {
  tables.layers = 1;
  tables.layer_of.clear();
  // Routes that go up and then down can form no loop, which spares healthy trees the search.
  const std::vector<int> height = graph.heights();
  bool up_then_down = true;
  for_each_route(graph, height, [&](const Route& route) {
    bool descending = false;
    follow(graph, tables, route, [&](NodeId from, const Graph::End& end) {
      descending = descending || height[end.peer] < height[from];
      up_then_down = up_then_down && (descending ? height[end.peer] < height[from]
                                                 : height[end.peer] > height[from]);
    });
  });
  if (up_then_down) return true;

  std::vector<Route> routes;
  for_each_route(graph, height, [&routes](const Route& route) { routes.push_back(route); });
  tables.layer_of.resize(tables.ports.size());
  for (;; ++tables.layers) {
    routes = Dependencies(graph, tables, routes).break_cycles();
    if (routes.empty() || tables.layers == most) return routes.empty();
    for (const Route& route : routes) {
      tables.layer_of[tables.index(route.first, route.host)] =
          static_cast<std::uint8_t>(tables.layers);
    }
  }
}

}  // namespace weft
