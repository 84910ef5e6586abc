#include "flow/max_min.hpp"

#include <gmock/gmock.h>

#include <deque>
#include <limits>
#include <map>

#include "core/random.hpp"

namespace weft {
namespace {

constexpr double kNoLimit = std::numeric_limits<double>::infinity();

/// Keeps the uses alive for the solver.
struct Sharing {
  explicit Sharing(const std::vector<double>& capacities) {
    for (const double capacity : capacities) solver.add_resource(capacity);
  }

  MaxMin::Id add(std::vector<Use> uses, double limit = kNoLimit) {
    const auto id = static_cast<MaxMin::Id>(all.size());
    limits[id] = limit;
    solver.add(id, all.emplace_back(std::move(uses)), limit);
    return id;
  }

  void remove(MaxMin::Id id) {
    solver.remove(id);
    limits.erase(id);
  }

  std::vector<double> rates() {
    solver.solve();
    std::vector<double> found;
    found.reserve(limits.size());
    for (const auto& [id, limit] : limits) found.push_back(solver.rate(id));
    return found;
  }

  MaxMin solver;
  std::deque<std::vector<Use>> all;
  std::map<MaxMin::Id, double> limits;  // of those that are present
};

auto are_near(const std::vector<double>& rates) {
  return testing::Pointwise(testing::DoubleNear(1e-9), rates);
}

TEST(MaxMin, ALongFlowGetsTheShareOfItsMostCrowdedLink) {
  Sharing lot({12, 12});
  lot.add({{0, 1}, {1, 1}});
  lot.add({{0, 1}});
  lot.add({{1, 1}});
  const MaxMin::Id last = lot.add({{1, 1}});
  EXPECT_THAT(lot.rates(), are_near({4, 8, 4, 4}));
  EXPECT_EQ(lot.solver.bottleneck(0), 1U);
  lot.remove(last);
  EXPECT_THAT(lot.rates(), are_near({6, 6, 6}));
}

TEST(MaxMin, WhatALimitLeavesGoesToTheOthersAndSharesCountAsConnections) {
  Sharing link({10});
  link.add({{0, 1}}, 1);
  link.add({{0, 2}});
  link.add({{0, 1}});
  EXPECT_THAT(link.rates(), are_near({1, 3, 3}));
  EXPECT_FALSE(link.solver.bottleneck(0));
}

TEST(MaxMin, AChangeIsSolvedOnlyAsFarAsContentionCarriesIt) {
  Sharing fabric({1, 1, 100});
  for (const Resource own : {0U, 0U, 1U}) fabric.add({{own, 1}, {2, 1}});
  fabric.solver.solve();
  fabric.add({{1, 1}, {2, 1}});
  const std::span<const MaxMin::Id> solved = fabric.solver.solve();
  EXPECT_THAT(std::vector(solved.begin(), solved.end()), testing::UnorderedElementsAre(2, 3));
}

/// No resource is over its capacity, and each activity is at its limit or the fastest on a full
/// one.
void expect_fair(const Sharing& system) {
  const MaxMin& solver = system.solver;
  std::vector<double> load(solver.resources());
  std::vector<double> fastest(solver.resources());
  for (const auto& [id, limit] : system.limits) {
    for (const auto& [resource, share] : system.all[id]) {
      load[resource] += share * solver.rate(id);
      fastest[resource] = std::max(fastest[resource], solver.rate(id));
    }
  }
  for (const auto& [id, limit] : system.limits) {
    bool is_held = solver.rate(id) >= limit - 1e-6;
    for (const auto& [resource, share] : system.all[id]) {
      ASSERT_LE(load[resource], solver.capacity(resource) + 1e-6);
      is_held = is_held || (load[resource] >= solver.capacity(resource) - 1e-6 &&
                            solver.rate(id) >= fastest[resource] - 1e-6);
    }
    ASSERT_TRUE(is_held) << id;
  }
}

TEST(MaxMin, StaysFairWhileActivitiesComeAndGo) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    std::vector<double> capacities(12);
    for (double& capacity : capacities) capacity = 1 + random.below(20);
    Sharing system(capacities);
    for (int change = 0; change < 200; ++change) {
      if (!system.limits.empty() && random.chance(0.45)) {
        system.remove(std::next(system.limits.begin(), random.below(system.limits.size()))->first);
      } else {
        std::vector<Use> uses;
        for (Resource next = random.below(12); next < 12; next += 1 + random.below(8)) {
          uses.push_back({next, 0.25 * (1 + random.below(8))});
        }
        system.add(uses, random.chance(0.5) ? 5 * random.uniform() : kNoLimit);
      }
      if (random.chance(0.3)) continue;
      system.solver.solve();
      ASSERT_NO_FATAL_FAILURE(expect_fair(system)) << seed;
    }
  }
}

}  // namespace
}  // namespace weft
