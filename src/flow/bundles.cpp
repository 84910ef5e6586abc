#include "flow/bundles.hpp"

#include <tsl/robin_map.h>

#include <numeric>

#include "scenario/changes.hpp"

namespace weft {
namespace {

/// A hash of each link, which is the same only for links that stay interchangeable.
std::vector<std::uint64_t> link_colours(const Scenario& scenario) {
  std::vector<std::uint64_t> colours;
  for (const Link& link : scenario.graph.links()) {
    colours.push_back(mix(static_cast<std::uint64_t>(link.cable.rate.count())));
  }
  for (const Fault& fault : scenario.faults) {
    for (const LinkId link : fault.links) colours[link] = mix(1, link);
  }
  return colours;
}

}  // namespace

/// It splits the classes by their neighbours' classes until none splits any more.
std::vector<NodeId> find_alike_nodes(const Scenario& scenario) {
  const Graph& graph = scenario.graph;
  std::vector<NodeId> alike(graph.nodes());
  std::iota(alike.begin(), alike.end(), 0);
  // Where switches route in different ways, equal links no longer get equal loads.
  const auto routing_of = [](const auto& variant) { return fingerprint(variant.keys["routing"]); };
  for (const auto& variant : scenario.switches.variants) {
    if (routing_of(variant) != routing_of(scenario.switches.variants[0])) return alike;
  }
  std::fill(alike.begin() + graph.hosts(), alike.end(), graph.hosts());
  const std::vector<std::uint64_t> colours = link_colours(scenario);
  for (std::vector<NodeId> before; before != alike;) {
    before = alike;
    tsl::robin_map<std::uint64_t, NodeId> first_with;
    for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) {
      std::uint64_t neighbours = 0;
      for (const Graph::End& end : graph.ports(node)) {
        neighbours += mix(colours[end.link], before[end.peer]);
      }
      alike[node] = first_with.try_emplace(mix(neighbours, before[node]), node).first->second;
    }
  }
  return alike;
}

std::vector<std::uint32_t> find_bundles(const Scenario& scenario,
                                        const std::vector<NodeId>& alike) {
  const std::vector<std::uint64_t> colours = link_colours(scenario);
  tsl::robin_map<std::uint64_t, std::uint32_t> numbers;
  std::vector<std::uint32_t> bundles;
  for (NodeId node = 0; node < scenario.graph.nodes(); ++node) {
    for (const Graph::End& end : scenario.graph.ports(node)) {
      const std::uint64_t key = mix(colours[end.link], pair_key(alike[node], alike[end.peer]));
      bundles.push_back(numbers.try_emplace(key, numbers.size()).first->second);
    }
  }
  return bundles;
}

}  // namespace weft
