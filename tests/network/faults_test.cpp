#include "scenario/presets.hpp"
#include "support.hpp"

namespace weft {
namespace {

TEST(Faults, ASlowLinkCostsWhatItDoesNotCarry) {
  const std::string yaml = bare(star(2), flow(0, 1, "40MB"));
  const auto delay = [&](const std::string& more) {
    const std::string fault =
        "faults=[{kind: link-slow, factor: 0.5, at: 100us, for: 200us, " + more + "}]";
    return in_us(run(yaml, {"nic.cc=none", fault}).jobs[0].time - run(yaml).jobs[0].time);
  };
  EXPECT_NEAR(delay("link: [host0, leaf0]"), 100, 0.2);
  EXPECT_NEAR(delay("link: [leaf0, host0], one_way: true"), 0, 0.2);
}

TEST(Faults, ALinkThatBlinksLosesWhatIsOnIt) {
  const Results results =
      run(bare("{kind: star, hosts: 2, link: {delay: 10us}}", flow(0, 1, "40MB")),
          {"faults=[{kind: link-down, link: [host0, leaf0], at: 100us, for: 1us}]"});
  const FaultResult& fault = results.faults[0];
  // 10 us of data one way, and its ACKs the other.
  EXPECT_NEAR(static_cast<double>(fault.lost_packets), 10'000 / 83.56 * 17 / 16, 3);
  EXPECT_EQ(fault.lost_packets, results.counters.drops);
  // The next packet takes 20 us to draw a NAK, that 20 us back, and the resends 20 us and 10 us
  // more.
  EXPECT_NEAR(in_us(*fault.recovery), 71, 1);
}

TEST(Faults, TheNearSwitchReactsAtOnceAndTheOthersAfterConvergence) {
  const auto bypass = [](const std::string& link) {
    return run(bare(leaf_spine(2, 2, 1), flow(0, 1, "40MB"), "spectrum-x"),
               {"nic.cc=none", "switch.convergence=300us", "nic.transport.window=100000",
                "faults=[{kind: link-down, at: 100us, link: " + link + "}]"})
        .faults[0]
        .bypass;
  };
  EXPECT_LT(bypass("[leaf0, spine0]"), 2_us);
  EXPECT_NEAR(in_us(bypass("[leaf1, spine0]")), 300, 2);
}

TEST(Faults, RetriesOutlastAShortOutageAndNameALongOne) {
  const auto with = [](const std::string& lasting) {
    return run(bare(star(2), flow(0, 1, "10MB")),
               {"faults=[{kind: link-down, link: [host0, leaf0], at: 50us, " + lasting + "}]"});
  };
  EXPECT_TRUE(with("for: 100ms").completed);
  const Results cut_off = with("");
  EXPECT_NEAR(in_us(cut_off.simulated), 8 * 67'000, 100);
  EXPECT_THAT(cut_off.jobs[0].reason, HasSubstr("link [host0, leaf0] is down"));
  EXPECT_FALSE(cut_off.faults[0].recovery);
}

TEST(Faults, LossHasItsProbability) {
  const Results results = run(bare(star(2), flow(0, 1, "200MB", "transport: udp")),
                              {"faults=[{kind: loss, link: [host0, leaf0], probability: 5%}]"});
  EXPECT_NEAR(static_cast<double>(results.counters.drops) /
                  static_cast<double>(results.counters.data_packets),
              0.05, 0.003);
}

TEST(Faults, ASampleTakesItsShareOfATier) {
  const Scenario scenario = load(
      "topology: {kind: fat-tree, k: 8}\nfaults: [{kind: link-down, links: {tier: core, share: "
      "25%}}]");
  EXPECT_EQ(scenario.faults[0].links.size(), 32U);
  for (const LinkId link : scenario.faults[0].links) {
    EXPECT_THAT(scenario.graph.name(scenario.graph.links()[link].b), testing::StartsWith("core"));
  }
}

TEST(Faults, ResilientHashingMovesOnlyTheFailedPortsFlows) {
  const auto uplinks_that_lose_flows = [](const std::string& routing) {
    const std::string yaml =
        bare(leaf_spine(2, 16, 64), "{kind: shift, by: 64, size: 4096, start: 10us}");
    const Results before = run(yaml, {"switch.routing=" + routing});
    const Results after = run(yaml, {"switch.routing=" + routing, "switch.convergence=1us",
                                     "faults=[{kind: switch-down, switch: spine5}]"});
    int count = 0;
    for (std::size_t port = 128 + 64; port < 128 + 80; ++port) {
      count +=
          after.ports[port].counters.tx_bytes + 2_KB < before.ports[port].counters.tx_bytes ? 1 : 0;
    }
    return count;
  };
  EXPECT_GT(uplinks_that_lose_flows("ecmp"), 2);
  EXPECT_EQ(uplinks_that_lose_flows("{kind: ecmp, resilient: true, buckets: 1024}"), 1);
  EXPECT_EQ(uplinks_that_lose_flows(
                "{kind: adaptive, eligible: reordering, resilient: true, buckets: 512}"),
            1);
}

TEST(Faults, EveryPlatformDeliversTheTrueBytesThroughLossAndFailure) {
  for (const Platform& platform : platforms()) {
    const Results results =
        run(bare(leaf_spine(4, 3, 2), "{kind: allreduce, hosts: [0-7/2, 1-7/2], size: 3000001}",
                 platform.name),
            {"verify=true", "nic.timeout=300us", "nic.retries=100", "switch.convergence=200us",
             "faults=[{kind: loss, links: {tier: all, share: 0.5}, probability: 0.002}, {kind: "
             "switch-down, switch: spine1, at: 30us}]"});
    EXPECT_TRUE(results.completed) << platform.name << results.jobs[0].reason;
    EXPECT_GT(results.counters.drops, 0) << platform.name;
    EXPECT_EQ(results.checked, 24'000'008_B) << platform.name;
    EXPECT_EQ(results.corrupt, 0_B) << platform.name;
  }
}

}  // namespace
}  // namespace weft
