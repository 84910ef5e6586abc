#include "packet/connections.hpp"
#include "runtime/ideal.hpp"
#include "support.hpp"

namespace weft {
namespace {

std::array<std::size_t, 3> size_of(const std::string& topology) {
  const Scenario scenario = load("topology: " + topology);
  return {scenario.graph.hosts(), scenario.graph.switches(), scenario.graph.links().size()};
}

TEST(Topology, HasTheCountsOfItsKind) {
  using testing::ElementsAre;
  EXPECT_THAT(size_of(star(5)), ElementsAre(5, 1, 5));
  EXPECT_THAT(size_of(leaf_spine(4, 8, 8, "parallel: 2")), ElementsAre(32, 12, 32 + 64));
  EXPECT_THAT(size_of("{kind: fat-tree, k: 8}"), ElementsAre(128, 80, 384));
  EXPECT_THAT(size_of("{kind: fat-tree, k: 8, oversubscription: 2}"),
              ElementsAre(128, 32 + 16 + 8, 128 + 64 + 64));
  EXPECT_THAT(size_of("{kind: clos, pods: 3, leaves_per_pod: 2, spines_per_pod: 2, cores: 4, "
                      "hosts_per_leaf: 5}"),
              ElementsAre(30, 16, 30 + 12 + 12));
}

/// Hops from every switch to a host, by plain search.
std::vector<int> distances_to(const Graph& graph, HostId host) {
  std::vector<int> distance(graph.nodes(), -1);
  std::vector<NodeId> order = {host};
  distance[host] = 0;
  for (std::size_t done = 0; done < order.size(); ++done) {
    for (const Graph::End& end : graph.ports(order[done])) {
      if (graph.is_host(end.peer) || distance[end.peer] >= 0) continue;
      distance[end.peer] = distance[order[done]] + 1;
      order.push_back(end.peer);
    }
  }
  return distance;
}

void expect_shortest_paths(const Graph& graph) {
  const Routes routes(graph);
  for (HostId host = 0; host < graph.hosts(); ++host) {
    const std::vector<int> distance = distances_to(graph, host);
    for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) {
      const Routes::SetId id = routes.table(node)[routes.edge_of_host()[host]];
      ASSERT_EQ(id == Routes::kAttached, distance[node] == 1);
      std::vector<PortId> nearer;
      for (std::size_t port = 0; port < graph.ports(node).size() && distance[node] > 1; ++port) {
        if (distance[graph.ports(node)[port].peer] == distance[node] - 1) {
          nearer.push_back(static_cast<PortId>(port));
        }
      }
      ASSERT_THAT(routes.sets(node)[id].ports, testing::UnorderedElementsAreArray(nearer));
    }
  }
}

TEST(Routes, AreExactlyTheShortestPaths) {
  expect_shortest_paths(load("topology: {kind: fat-tree, k: 6}").graph);
  Random random(4);
  for (int trial = 0; trial < 200; ++trial) {
    Wiring wiring{6, {}, {"a", "b", "c", "d", "e", "f", "g"}, {}};
    for (NodeId i = 0; i < 18; ++i) {
      const NodeId a = i < 9 ? i % 6 : 6 + random.below(7);
      const NodeId b = 6 + random.below(7);
      if (a != b) wiring.links.push_back({a, b, {400_Gbps, 1_us}});
    }
    expect_shortest_paths(Graph(wiring));
  }
}

TEST(Routes, NeverPassThroughAHost) {
  EXPECT_THAT(
      refusal(bare("{kind: custom, links: [[host0, a], [a, host1], [host1, b], [b, host2]]}",
                   flow(0, 2, "1KB"))),
      HasSubstr("no route"));
}

TEST(PathCosts, AddCablesPipelinesAndSerialisations) {
  const Scenario scenario = load(
      "topology: {kind: fat-tree, k: 4, uplink: {rate: 100G, delay: 2us}, core_link: {length: "
      "990m}}");
  const PathCosts costs = make_path_costs(scenario);
  EXPECT_EQ(costs.between(0, 1)->of(1000_B), 2_us + 600_ns + 40_ns);
  EXPECT_EQ(costs.between(0, 2)->of(1000_B), 6_us + 1800_ns + 200_ns);
  EXPECT_EQ(costs.between(0, 15)->of(1000_B), 16_us + 3000_ns + 360_ns);
}

TEST(Chips, RefuseMorePortsThanTheyHave) {
  const auto cabled = [](const char* model, int hosts, const char* rate) {
    return refusal(fmt::format(
        "topology: {{kind: star, hosts: {}, link: {{rate: {}}}}}\nswitch: {{model: {}}}", hosts,
        rate, model));
  };
  EXPECT_EQ(cabled("tomahawk-5", 64, "800G"), "(accepted)");
  EXPECT_THAT(cabled("tomahawk-5", 65, "800G"),
              HasSubstr("test.yaml:2: leaf0 needs 65 ports, but tomahawk-5 has 64 at 800Gbps"));
  EXPECT_EQ(cabled("spectrum-4", 256, "200G"), "(accepted)");
  EXPECT_THAT(cabled("spectrum-4", 129, "400G"), HasSubstr("has 128"));
  EXPECT_THAT(cabled("deep-buffer", 37, "400G"), HasSubstr("has 36"));
  EXPECT_THAT(cabled("deep-buffer", 2, "800G"), HasSubstr("reach 400Gbps"));
}

}  // namespace
}  // namespace weft
