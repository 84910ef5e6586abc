#include <cmath>

#include "packet/partitioning.hpp"
#include "support.hpp"

namespace weft {
namespace {

constexpr Time kFrameTime = wire_time(4178_B, 400_Gbps);
constexpr Time kAckTime = wire_time(86_B, 400_Gbps);

TEST(Links, OneFlowTakesItsClosedFormToThePicosecond) {
  const JobResult job = run(bare("{kind: fat-tree, k: 4}", flow(0, 15, "2MiB"))).jobs[0];
  EXPECT_EQ(job.time, kFrameTime * (512 + 5) + kAckTime * 6 + 12_us);
  EXPECT_NEAR(job.ideal / job.time, 1, 1e-6);
  EXPECT_EQ(Time(job.packet_latency.max()), kFrameTime * 6 + 6_us);
}

TEST(Links, PipelinesAddTheirDelaysEachWay) {
  const JobResult job =
      run(bare(star(2), flow(0, 1, "4096")), {"switch.latency=600ns", "nic.latency=500ns"}).jobs[0];
  EXPECT_EQ(job.time, (kFrameTime + kAckTime) * 2 + (2_us + 600_ns + 1_us) * 2);
}

TEST(Links, TheSlowestOneSetsThePace) {
  const Results results =
      run(bare(leaf_spine(2, 1, 1, "overrides: [{link: [spine0, leaf1], rate: 100G}]"),
               flow(0, 1, "40MB")),
          {"nic.cc=none"});
  EXPECT_NEAR(results.jobs[0].time / roce_wire_time(40_MB), 4, 0.02);
}

TEST(Links, HostsMayBeCabledDirectlyOrTwice) {
  EXPECT_EQ(run(bare("{kind: custom, links: [[host0, host1]]}", flow(0, 1, "4096"))).jobs[0].time,
            kFrameTime + kAckTime + 2_us);
  EXPECT_TRUE(
      run(bare("{kind: custom, hosts: [x, y, z], links: [[x, a], [x, b], [y, a], [z, b]]}",
               "{kind: flows, flows: [{src: x, dst: y, size: 1MB}, {src: x, dst: z, size: 1MB}]}"))
          .completed);
}

TEST(Links, QueuePairsShareANicEqually) {
  const JobResult job = run(bare(star(4),
                                 "{kind: flows, flows: [{src: 0, dst: 1, size: 4MB}, {src: 0, dst: "
                                 "2, size: 4MB}, {src: 0, dst: 3, size: 4MB}]}"))
                            .jobs[0];
  EXPECT_NEAR(job.fct_us.min / job.fct_us.max, 1, 0.001);
  EXPECT_NEAR(job.time / job.ideal, 1, 0.001);
}

TEST(Links, AnAckGoesForEverySoManyPackets) {
  const Results results = run(bare(star(2), flow(0, 1, "409601")), {"nic.ack_every=20"});
  EXPECT_EQ(results.ports[0].counters.tx_packets, 101);
  EXPECT_EQ(results.ports[1].counters.tx_packets, 6);
}

TEST(Links, EcmpLeavesAThirdOfTheUplinksIdle) {
  const Scenario scenario = load(bare(leaf_spine(32, 32, 32), "{kind: shift, by: 32, size: 4096}"));
  double used = 0;
  for (const PortResult& port : simulate(scenario).ports) {
    const bool is_uplink = scenario.graph.name(port.node).starts_with("leaf") && port.port >= 32;
    used += is_uplink && port.counters.tx_bytes >= 4178_B ? 1 : 0;
  }
  EXPECT_NEAR(used / 1024, 1 - std::pow(31.0 / 32, 32), 0.03);
}

TEST(ShortLinks, FormGroupsThatChangeNoResult) {
  const std::string yaml = bare(leaf_spine(3, 2, 4, "link: {delay: 5ns}, uplink: {delay: 1us}"),
                                "{kind: alltoall, size: 1MB}", "infiniband-ar");
  const Scenario grouped = load(yaml);
  EXPECT_EQ(group_nodes(grouped).groups.size(), 3);
  EXPECT_EQ(group_nodes(grouped).lookahead, 1_us);
  // A short barrier leaves nothing to gain by groups, and delays only the end of the run.
  const Scenario plain = load(yaml, {"barrier=5ns"});
  EXPECT_TRUE(group_nodes(plain).groups.empty());
  const JobResult expected = simulate(plain).jobs[0];
  const JobResult job = simulate(grouped, {.threads = 2}).jobs[0];
  EXPECT_EQ(job.time, expected.time);
  EXPECT_EQ(job.fct_us.mean, expected.fct_us.mean);
}

}  // namespace
}  // namespace weft
