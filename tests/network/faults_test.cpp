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

TEST(Faults, RecoveryLastsUntilASenderThatLostOnlyAcksHearsAgain) {
  for (const std::string platform : {"roce-ecmp", "spectrum-x", "mrc", "infiniband", "tcp"}) {
    SCOPED_TRACE(platform);
    const auto deaf = [&](const std::string& lasting) {
      return run(bare(star(2), flow(0, 1, "8KB"), platform),
                 {"nic.timeout=67ms", "nic.retries=7",
                  "faults=[{kind: loss, link: [leaf0, host0], one_way: true, probability: 1" +
                      lasting + "}]"});
    };
    const Results healed = deaf(", for: 100ms");
    EXPECT_GT(healed.jobs[0].time, 100_ms);
    EXPECT_EQ(healed.faults[0].recovery, healed.jobs[0].time);
    EXPECT_EQ(healed.faults[0].connections_hit, 1);
    EXPECT_FALSE(deaf("").faults[0].recovery);
  }
}

TEST(Faults, ASenderWhoseOwnLinkIsDownBacksOffAndCountsAsStalled) {
  for (const Platform& platform : platforms()) {
    SCOPED_TRACE(platform.name);
    const Results results = run(bare(star(2), flow(0, 1, "8KB", "start: 1us"), platform.name),
                                {"faults=[{kind: link-down, link: [leaf0, host0], for: 300us}]"});
    EXPECT_EQ(results.faults[0].lost_packets, 0);
    EXPECT_EQ(results.faults[0].connections_hit, 1);
    EXPECT_EQ(results.faults[0].recovery, 300_us);
    // Either end's link leaves the transport as much time.
    const auto patience = [&](const std::string& host) {
      return in_us(run(bare(star(2), flow(0, 1, "8KB"), platform.name),
                       {"faults=[{kind: link-down, link: [leaf0, " + host + "]}]"})
                       .simulated);
    };
    EXPECT_NEAR(patience("host0") / patience("host1"), 1, 0.01);
  }
}

TEST(Faults, TheDrainPolicyKeepsWhatTheFabricWillNeedAfterAnOutage) {
  const Results results = run(bare(leaf_spine(2, 2, 1), flow(0, 1, "1MB"), "spectrum-x"),
                              {"drain={flaps: 1, poll: 5us}", "switch.convergence=10us",
                               "faults=[{kind: plane-down, plane: 0, at: 3us, for: 20us}]"});
  EXPECT_TRUE(results.completed) << results.jobs[0].stop.text();
  EXPECT_EQ(std::ranges::count(results.drains, true, &DrainResult::drained), 2)
      << "those of one spine";
}

TEST(Faults, ProbesOfADeadPathBackOff) {
  const Results results =
      run(bare(star(2), flow(0, 1, "1MB"), "tcp"),
          {"nic.retries=12", "faults=[{kind: link-down, link: [leaf0, host1]}]"});
  EXPECT_GT(results.simulated, 500_s);
  EXPECT_LT(results.counters.drops, 5000) << "one every 900 us would be over 500,000";
}

TEST(Faults, MaintenanceThatEndsBeforeTheManagerReactsLosesNothing) {
  const Results results =
      run(bare(leaf_spine(2, 2, 4), "{kind: shift, by: 4, size: 4MB}", "infiniband-sm"),
          {"switch.routing.reaction=50us",
           "faults=[{kind: maintenance, switch: spine0, at: 10us, for: 20us}]"});
  EXPECT_EQ(results.counters.table_updates, 2);
  EXPECT_EQ(results.counters.drops, 0);
}

/// Once the routes have converged, spine0 sends what is for leaf2 to another leaf, whose source
/// route leads back to it.
TEST(Faults, APacketThatCirclesIsDroppedAfterItsHopLimit) {
  const Results results =
      run(bare(leaf_spine(3, 2, 1), flow(0, 2, "100KB", "start: 20us"), "mrc"),
          {"faults=[{kind: link-down, link: [leaf2, spine0]}]", "switch.convergence=5us",
           "switch.overrides=[{switches: spine0, routing: ecmp}]"},
          {.traced_job = 0});
  EXPECT_TRUE(results.completed);
  EXPECT_GT(results.faults[0].lost_packets, 0);
  std::map<std::pair<std::uint32_t, Time>, int> hops;
  int most = 0;
  for (const TraceRecord& step : results.trace) {
    if (step.event.what != TraceEvent::What::forwarded) continue;
    most = std::max(most, ++hops[{step.psn, step.sent_at}]);
  }
  EXPECT_THAT(most, testing::AllOf(testing::Ge(64), testing::Le(128)))
      << "32 laps at one of two leaves";
}

TEST(Faults, ALostAckThatTheNextMakesUpForCostsNothing) {
  const Results results = run(bare(star(2), flow(0, 1, "10MB")),
                              {"faults=[{kind: loss, link: [leaf0, host0], one_way: true, "
                               "probability: 1, at: 50us, for: 10us}]"});
  EXPECT_GT(results.faults[0].lost_packets, 0);
  EXPECT_EQ(results.faults[0].connections_hit, 0);
  EXPECT_EQ(results.faults[0].recovery, Time{});
}

TEST(Faults, AnOutageTakesTheBlameBeforeOtherFaultsOnItsLink) {
  const Results results = run(bare(star(2), flow(0, 1, "10MB")),
                              {"faults=[{kind: ber, link: [leaf0, host1], ber: 1e-9}, {kind: "
                               "link-down, link: [leaf0, host1], at: 50us}]"});
  EXPECT_EQ(results.faults[0].lost_packets, 0);
  EXPECT_EQ(results.faults[1].lost_packets, results.counters.drops);
}

TEST(Faults, DdpLeavesAPlaneThatLosesPartOfItsPacketsAndComesBack) {
  const std::string yaml =
      bare(leaf_spine(2, 4, 1, "planes: 4, link: {rate: 100G}"), flow(0, 1, "100MB"), "spectrum-x");
  for (const std::string fault : {"kind: link-down, link: [p0-leaf1, p0-spine0]",
                                  "kind: loss, link: [p0-leaf1, host1], probability: 5%"}) {
    // One timeout to raise suspicion and three to leave, then 100 MB at 300 Gb/s.
    const Results results = run(yaml, {"faults=[{at: 50us, " + fault + "}]"});
    EXPECT_EQ(results.counters.timeouts, 4) << fault;
    EXPECT_THAT(in_us(results.jobs[0].time), between(6500, 9000)) << fault;
  }
  const Results healed =
      run(yaml, {"jobs.flows.iterations=8",
                 "faults=[{kind: loss, link: [p0-leaf1, host1], probability: 5%, for: 6ms}]"});
  EXPECT_NEAR(healed.jobs[0].iterations[1] / run(yaml).jobs[0].time, 4.0 / 3, 0.05);
  EXPECT_NEAR(healed.jobs[0].iterations[7] / run(yaml).jobs[0].time, 1, 0.05);
}

TEST(Faults, APlaneIsLeftAlsoIfTheTransportProbesMoreOftenThanTheNic) {
  const Results results =
      run(bare(leaf_spine(2, 1, 1, "planes: 2"), flow(0, 1, "1MB"), "infiniband-ar"),
          {"nic.timeout=400us", "nic.retries=50", "nic.transport.first_timeout=10us",
           "faults=[{kind: link-down, link: [host1, p1-leaf1], at: 1us}]"});
  ASSERT_TRUE(results.completed);
  // Three silences of 900 us, and at most one timeout more.
  EXPECT_THAT(in_us(results.jobs[0].time), between(2700, 3200));
}

TEST(Faults, DatagramsWaitForTheirOwnLinkButNotForOneFurtherOn) {
  const std::string yaml =
      bare(star(3),
           "{kind: flows, transport: udp, flows: [{src: 0, dst: 1, size: 5MB}, "
           "{src: 0, dst: 2, size: 5MB}]}");
  const auto down = [](const std::string& host, const std::string& more) {
    return "faults=[{kind: link-down, link: [" + host + ", leaf0], at: 10us" + more + "}]";
  };
  for (const std::string engine : {"engine=packet", "engine=flow"}) {
    const double healthy = in_us(run(yaml, {engine}).jobs[0].time);
    EXPECT_NEAR(in_us(run(yaml, {engine, down("host1", "")}).jobs[0].time), healthy, 10) << engine;
    EXPECT_NEAR(in_us(run(yaml, {engine, down("host0", ", for: 1ms")}).jobs[0].time),
                healthy + 1000, 10)
        << engine;
    EXPECT_THAT(run(yaml, {engine, down("host0", "")}).jobs[0].stop.text(),
                HasSubstr("could send nothing for 30s"))
        << engine;
  }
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
    EXPECT_TRUE(results.completed) << platform.name << results.jobs[0].stop.text();
    EXPECT_GT(results.counters.drops, 0) << platform.name;
    EXPECT_EQ(results.checked, 24'000'008_B) << platform.name;
    EXPECT_EQ(results.corrupt, 0_B) << platform.name;
  }
}

}  // namespace
}  // namespace weft
