#include <numeric>

#include "fakes.hpp"

namespace weft {
namespace {

std::unique_ptr<Router> router(const std::string& yaml, std::uint64_t seed = 1) {
  return configure(builtin_catalog().routing, yaml).make(Seed(seed));
}

NextHops all_ports(std::size_t count) {
  NextHops hops;
  hops.ports.resize(count);
  std::iota(hops.ports.begin(), hops.ports.end(), 0);
  return hops;
}

Packet of_flow(std::uint32_t entropy) {
  Packet packet = data_packet(0, Packet::kSprayable);
  packet.entropy = entropy;
  return packet;
}

/// How many of 4,000 packets of one flow take each port.
std::vector<int> port_counts(Router& chooser, const NextHops& hops, FakeSwitch& view) {
  std::vector<int> counts(view.ports());
  Packet packet = of_flow(7);
  packet.at = view.time;
  for (int i = 0; i < 4000; ++i) ++counts[chooser.choose(packet, hops, view)];
  return counts;
}

auto about(int count) {
  return testing::AllOf(testing::Gt(count * 0.85), testing::Lt(count * 1.15));
}

TEST(Ecmp, KeepsAFlowOnOnePortAndDiffersBetweenSwitches) {
  FakeSwitch view(4);
  const auto first = router("ecmp", 1);
  const auto second = router("ecmp", 2);
  EXPECT_THAT(port_counts(*first, all_ports(4), view), testing::Contains(4000));
  int alike = 0;
  for (std::uint32_t entropy = 0; entropy < 4000; ++entropy) {
    alike += first->choose(of_flow(entropy), all_ports(4), view) ==
                     second->choose(of_flow(entropy), all_ports(4), view)
                 ? 1
                 : 0;
  }
  EXPECT_THAT(alike, about(1000));
}

TEST(RandomRouting, IgnoresQueues) {
  FakeSwitch view(4);
  view.queues[0] = 1_MB;
  EXPECT_THAT(port_counts(*router("random"), all_ports(4), view), testing::Each(about(1000)));
}

TEST(AdaptiveRouting, DrawsAmongTheBestGradeUntilItRefreshes) {
  FakeSwitch view(4);
  const auto adaptive = router("adaptive");
  view.queues = {0_B, 19_KB, 20_KB, 2_MB};
  EXPECT_THAT(port_counts(*adaptive, all_ports(4), view),
              testing::ElementsAre(about(2000), about(2000), 0, 0));
  view.queues = {200_KB, 200_KB, 20_KB, 2_MB};
  view.time = 99_ns;
  EXPECT_EQ(port_counts(*adaptive, all_ports(4), view)[2], 0);
  view.time = 100_ns;
  EXPECT_EQ(port_counts(*adaptive, all_ports(4), view)[2], 4000);
}

TEST(AdaptiveRouting, WeightsSetTheSharesWhateverTheQueues) {
  FakeSwitch view(3);
  NextHops hops = all_ports(3);
  hops.weights = {0.5, 1, 1};
  view.queues = {0_B, 1_MB, 30_KB};
  EXPECT_THAT(port_counts(*router("{kind: adaptive, weighted: true}"), hops, view),
              testing::ElementsAre(about(800), 0, about(3200)));
}

TEST(Flowlets, MoveOnlyAfterTheGap) {
  FakeSwitch view(2);
  const auto flowlet = router("{kind: flowlet, gap: 100us}");
  const PortId first = flowlet->choose(of_flow(1), all_ports(2), view);
  view.queues[first] = 1_MB;
  view.time = 99_us;
  EXPECT_EQ(flowlet->choose(of_flow(1), all_ports(2), view), first);
  view.time = 199_us;
  EXPECT_NE(flowlet->choose(of_flow(1), all_ports(2), view), first);
}

TEST(AdaptiveRouting, WithoutGradesTakesTheShortestQueue) {
  FakeSwitch view(3);
  view.queues = {2_B, 1_B, 3_B};
  EXPECT_THAT(port_counts(*router("{kind: adaptive, grades: []}"), all_ports(3), view),
              testing::ElementsAre(0, 4000, 0));
}

}  // namespace
}  // namespace weft
