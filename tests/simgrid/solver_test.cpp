// The flow engine's solver against SimGrid's, by the times at which random flows end.
#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <map>
#include <simgrid/s4u.hpp>

#include "core/random.hpp"
#include "flow/max_min.hpp"

namespace weft {
namespace {

namespace s4u = simgrid::s4u;

struct RandomFlow {
  std::vector<Use> uses;
  double bytes = 0;
};

std::vector<double> ends_by_weft(const std::vector<double>& capacities,
                                 const std::vector<RandomFlow>& flows) {
  MaxMin solver;
  for (const double capacity : capacities) solver.add_resource(capacity);
  std::map<MaxMin::Id, double> left;
  for (MaxMin::Id id = 0; id < flows.size(); ++id) {
    solver.add(id, flows[id].uses, std::numeric_limits<double>::infinity());
    left[id] = flows[id].bytes;
  }
  std::vector<double> ends(flows.size());
  for (double now = 0; !left.empty();) {
    solver.solve();
    const auto needs = [&solver](const auto& flow) {
      return flow.second / solver.rate(flow.first);
    };
    const auto first = std::ranges::min_element(left, {}, needs);
    const double step = needs(*first);
    for (auto& [id, bytes] : left) bytes -= solver.rate(id) * step;
    ends[first->first] = now += step;
    solver.remove(first->first);
    left.erase(first);
  }
  return ends;
}

std::vector<double> ends_by_simgrid(const std::vector<double>& capacities,
                                    const std::vector<RandomFlow>& flows) {
  const s4u::Engine engine("solver_test");
  // Its default model is tuned for TCP.
  s4u::Engine::set_config("network/model:CM02");
  s4u::Engine::set_config("network/crosstraffic:0");
  s4u::NetZone* const zone = s4u::create_full_zone("fabric");
  std::vector<s4u::Link*> links;
  links.reserve(capacities.size());
  for (const double capacity : capacities) {
    links.push_back(zone->create_link("link" + std::to_string(links.size()), capacity)->seal());
  }
  std::vector<double> ends(flows.size());
  std::vector<std::pair<s4u::Host*, s4u::Host*>> hosts;
  for (const RandomFlow& flow : flows) {
    const std::string name = std::to_string(hosts.size());
    const auto [from, to] = hosts.emplace_back(zone->create_host("from" + name, 1)->seal(),
                                               zone->create_host("to" + name, 1)->seal());
    std::vector<s4u::LinkInRoute> route;
    route.reserve(flow.uses.size());
    for (const Use& use : flow.uses) route.emplace_back(links[use.resource]);
    zone->add_route(from->get_netpoint(), to->get_netpoint(), nullptr, nullptr, route, false);
  }
  zone->seal();
  for (std::size_t id = 0; id < flows.size(); ++id) {
    s4u::Actor::create("sender", hosts[id].first, [&, id] {
      s4u::Comm::sendto(hosts[id].first, hosts[id].second,
                        static_cast<std::uint64_t>(flows[id].bytes));
      ends[id] = s4u::Engine::get_clock();
    });
  }
  engine.run();
  return ends;
}

TEST(SimGrid, RandomFlowsEndAtTheSameTimes) {
  Random random(1);
  std::vector<double> capacities(60);
  for (double& capacity : capacities) capacity = 1e6 * (1 + random.below(16));
  std::vector<RandomFlow> flows(200);
  for (RandomFlow& flow : flows) {
    for (Resource next = random.below(60); next < 60; next += 1 + random.below(40)) {
      flow.uses.push_back({next, 1});
    }
    flow.bytes = 1e5 * (1 + random.below(1000));
  }
  const std::vector<double> theirs = ends_by_simgrid(capacities, flows);
  const std::vector<double> ours = ends_by_weft(capacities, flows);
  for (std::size_t id = 0; id < flows.size(); ++id) {
    EXPECT_NEAR(ours[id] / theirs[id], 1, 1e-5) << id;
  }
}

}  // namespace
}  // namespace weft
