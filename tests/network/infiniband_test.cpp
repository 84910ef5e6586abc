#include "support.hpp"

namespace weft {
namespace {

std::string ring_of(int switches) {
  std::string links;
  for (int i = 0; i < switches; ++i) {
    links += fmt::format("[host{0}, s{0}], [s{0}, s{1}],", i, (i + 1) % switches);
  }
  return "{kind: custom, links: [" + links + "]}";
}

TEST(Credits, TheDefaultBufferCoversTheDefaultLink) {
  const Results results = run("platform: infiniband\ntopology: " + leaf_spine(2, 1, 1) +
                              "\njobs: [" + flow(0, 1, "200MB") + "]");
  EXPECT_NEAR(results.jobs[0].goodput_gbps.min / (400 * 4096.0 / 4122), 1, 0.004);
  EXPECT_EQ(results.counters.credit_stalls, 0);
}

TEST(Credits, LimitALongLinkToOneBufferARoundTrip) {
  const Results results =
      run(bare("{kind: star, hosts: 2, link: {delay: 5us}}", flow(0, 1, "40MB"), "infiniband"),
          {"switch.flow_control.buffer=64KiB"});
  // 1,024 blocks hold 15 packets of 65.
  EXPECT_NEAR(results.jobs[0].goodput_gbps.min / in_gbps(rate_of(4096_B * 15, 10'082_ns)), 1, 0.01);
  EXPECT_GT(results.counters.credit_stalls, 0);
}

TEST(Credits, BoundAnIncastsQueueAndLoseNothing) {
  const Results results = run(bare(star(9), "{kind: incast, to: 8, size: 4MB}", "infiniband"));
  EXPECT_THAT(results.counters.peak_queue / 128_KiB, between(6, 8));
  EXPECT_EQ(results.counters.drops, 0);
  EXPECT_LT(results.jobs[0].time / results.jobs[0].ideal, 1.001);
}

TEST(Credits, ComeBackWholeAfterAnOutage) {
  const std::string yaml = bare(star(3), "{kind: incast, to: 2, size: 20MB}", "infiniband");
  const Results results =
      run(yaml, {"nic.timeout=50us",
                 "faults=[{kind: link-down, link: [host0, leaf0], at: 100us, for: 20us}, {kind: "
                 "link-down, link: [host2, leaf0], at: 300us, for: 10us}]"});
  EXPECT_LT(results.jobs[0].time, results.jobs[0].ideal + 100_us);
  EXPECT_LE(results.counters.peak_queue, 256_KiB);
}

TEST(IbCc, FreesTheVictimOfAnIncast) {
  const auto victim = [](const std::string& cc) {
    return run(bare(leaf_spine(2, 1, 4, "uplink: {rate: 1600G}"),
                    flow(3, 5, "20MB", "start: 500us") +
                        ", {kind: incast, hosts: 0-2, to: 4, size: 1GB, background: true}",
                    "infiniband"),
               {"switch.flow_control.buffer=512KiB", "nic.cc=" + cc})
        .jobs[0]
        .goodput_gbps.min;
  };
  EXPECT_NEAR(victim("none"), 132, 10);
  EXPECT_GT(victim("ib-cc"), 350);
}

TEST(IbCc, LeavesALaneWithoutAQueueUnmarked) {
  const Results results =
      run(bare("{kind: star, hosts: 4}",
               flow(2, 3, "2MB", "start: 20us, priority: 1, cc: ib-cc") +
                   ", {kind: incast, hosts: 0-1, to: 3, size: 1GB, priority: 0, background: true}",
               "infiniband"),
          {"switch.classes={1: {strict: true}}"});
  EXPECT_GT(results.jobs[0].goodput_gbps.min, 340);
  EXPECT_EQ(results.counters.ecn_marks, 0);
}

TEST(Manager, ReroutesAfterItsReaction) {
  const Results results =
      run(bare(leaf_spine(2, 2, 2), "{kind: shift, by: 2, size: 20MB}", "infiniband"),
          {"nic.timeout=100us", "nic.retries=100", "switch.routing.reaction=2ms",
           "faults=[{kind: switch-down, switch: spine0, at: 100us}]"});
  EXPECT_NEAR(in_us(results.faults[0].bypass), 2000, 1);
  EXPECT_EQ(results.counters.table_updates, 1);
}

TEST(Manager, RebalancesTwoFlowsOffOneUplink) {
  const std::string yaml =
      bare(leaf_spine(2, 2, 4),
           "{kind: flows, flows: [{src: 0, dst: 4, size: 100MB}, {src: 1, dst: 6, size: 100MB}]}",
           "infiniband-sm");
  const double alone = in_us(wire_time(Framing{4096_B, 26_B}.on_wire(100_MB), 400_Gbps));
  EXPECT_NEAR(in_us(run(yaml, {"switch.routing.rebalance=off"}).jobs[0].time), 2 * alone, 15);
  // Each runs at half rate until the first poll's tables are live.
  EXPECT_NEAR(in_us(run(yaml, {"switch.routing.reaction=500us"}).jobs[0].time), alone + 750, 40);
}

TEST(Deadlock, IsNamedUnderCreditsAndAvoidedByDfsssp) {
  const std::string yaml = bare(ring_of(5), "{kind: shift, by: 2, size: 50MB}", "infiniband");
  const Results stuck = run(yaml);
  EXPECT_THAT(
      stuck.jobs[0].stop.text(),
      HasSubstr("credit deadlock in priority 0: the links s0 -> s1 -> s2 -> s3 -> s4 -> s0"));
  EXPECT_EQ(stuck.simulated, 1_ms);
  EXPECT_TRUE(run(yaml, {"switch.routing.engine=dfsssp"}).completed);
  EXPECT_TRUE(run(yaml, {"platform=infiniband-sm"}).completed);
}

TEST(Deadlock, IsNamedUnderPfcAndBrokenByTheWatchdog) {
  const std::string yaml = bare(ring_of(5), "{kind: shift, by: 2, size: 5MB}");
  const std::string pfc = "switch.flow_control={xoff: 30KB, xon: 10KB}";
  EXPECT_THAT(run(yaml, {"nic.cc=none", pfc}).jobs[0].stop.text(),
              HasSubstr("PFC deadlock in priority 3: the links s0 -> s1 ->"));
  EXPECT_THAT(
      run(yaml, {"nic.cc=none", pfc, "switch.flow_control.watchdog=60s"}).jobs[0].stop.text(),
      HasSubstr("PFC deadlock"))
      << "the retries end first";
  const Results rescued =
      run(yaml, {"nic.cc=none", pfc, "switch.flow_control.watchdog=2ms", "nic.retries=1000"});
  EXPECT_TRUE(rescued.completed);
  EXPECT_GT(rescued.counters.pfc_storms, 0);
  EXPECT_GT(rescued.counters.drops, 0);
}

}  // namespace
}  // namespace weft
