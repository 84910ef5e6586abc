#include "support.hpp"

namespace weft {
namespace {

TEST(Mrc, OneConnectionFillsEightPlanes) {
  const Results results =
      run(bare(leaf_spine(2, 4, 4, "planes: 8, link: {rate: 100G}"), flow(0, 4, "200MB"), "mrc"));
  EXPECT_NEAR(results.jobs[0].goodput_gbps.min / (800 * 4096.0 / 4258), 1, 0.006);
}

TEST(Mrc, SourceRoutesCoverTheUplinksEvenly) {
  const Results results = run(bare(leaf_spine(2, 8, 1), flow(0, 1, "4MiB"), "mrc"));
  for (std::size_t port = 3; port < 11; ++port) {
    EXPECT_EQ(results.ports[port].counters.tx_packets, 128);
  }
}

TEST(Mrc, AnIncastIsTrimmedAtOneBandwidthDelayProduct) {
  const Results results =
      run(bare(star(9), "{kind: incast, to: 8, size: 5MB}", "mrc"), {"verify=true"});
  const Time rtt = 4_us + wire_time(4258_B + 178_B, 400_Gbps) * 2;
  EXPECT_NEAR(results.counters.peak_queue.real(), bytes_in(rtt, 400_Gbps).real(), 4258);
  EXPECT_GT(results.counters.trims, 0);
  EXPECT_EQ(results.counters.retransmits, results.counters.trims);
  EXPECT_EQ(results.counters.drops + results.counters.pfc_pauses, 0);
  EXPECT_LT(results.jobs[0].time / results.jobs[0].ideal, 1.06);
}

TEST(Mrc, OnlyUetMarksOnTheLastHop) {
  const auto marks = [](const std::string& platform, const std::string& topology) {
    return run(bare(topology, "{kind: incast, hosts: 0-3, to: 4, size: 1MB}", platform))
        .counters.ecn_marks;
  };
  EXPECT_EQ(marks("mrc", star(5)), 0);
  EXPECT_GT(marks("mrc", leaf_spine(2, 1, 4)), 0);
  EXPECT_GT(marks("uet", star(5)), 0);
}

TEST(Mrc, TrimsSpendRetries) {
  const std::string yaml = bare(star(33), "{kind: incast, to: 32, size: 100KB}", "mrc");
  const Results strict = run(yaml, {"switch.trim_at=10KB", "nic.retries=2"});
  EXPECT_FALSE(strict.completed);
  EXPECT_EQ(strict.counters.timeouts + strict.counters.drops, 0);
  EXPECT_TRUE(run(yaml, {"switch.trim_at=10KB"}).completed);
}

// The senders' smallest windows come to many times the queue, and their trimmed headers alone
// would fill the link.
TEST(Mrc, ADeepIncastCompletes) {
  for (const std::string platform : {"mrc", "uet"}) {
    const Results results = run(bare(leaf_spine(16, 4, 16, "link: {rate: 10G}"),
                                     "{kind: incast, to: 0, size: 100KB}", platform));
    ASSERT_TRUE(results.jobs[0].completed) << platform;
    EXPECT_LT(results.jobs[0].time / results.jobs[0].ideal, 1.7) << platform;
    EXPECT_EQ(results.counters.retransmits, results.counters.trims) << platform;
  }
}

TEST(Mrc, ALoneFlowFillsAnyPathAndResendsNothing) {
  for (const std::string platform : {"mrc", "uet"}) {
    for (const auto& [links, size] :
         {std::pair{"link: {rate: 1G, length: 3m}", "1MB"},
          {"link: {rate: 1G}, uplink: {length: 40000m}", "2MB"},
          {"link: {rate: 1600G, length: 3m}", "20MB"},
          {"planes: 4, link: {rate: 25G}, uplink: {length: 10000m}", "20MB"},
          {"link: {rate: 400G}, uplink: {length: 40000m}", "150MB"}}) {
      const Results results = run(bare(leaf_spine(2, 2, 1, links), flow(0, 1, size), platform));
      EXPECT_LT(results.jobs[0].time / results.jobs[0].ideal, 1.02) << platform << links;
      EXPECT_EQ(results.counters.retransmits + results.counters.timeouts, 0) << platform << links;
    }
  }
}

TEST(Mrc, ASlowPathFillsBothWaysAlsoAfterAShortPacket) {
  // Each step's message ends in a packet of 4 B.
  const Results results =
      run(bare(leaf_spine(2, 2, 1, "link: {rate: 1G}"), "{kind: allreduce, size: 4096008}", "mrc"));
  EXPECT_LT(results.jobs[0].time / results.jobs[0].ideal, 1.05);
}

TEST(Mrc, QueueingIsNotTakenForLoss) {
  for (const std::string platform : {"mrc", "uet"}) {
    for (const std::string links :
         {"link: {rate: 1G}", "planes: 2, link: {rate: 100G}", "uplink: {rate: 25G}",
          "link: {rate: 25G}, uplink: {length: 10000m}"}) {
      for (const std::string job :
           {"{kind: incast, to: 0, size: 1MB}", "{kind: alltoall, size: 2MiB}"}) {
        const Results results = run(bare(leaf_spine(4, 2, 4, links), job, platform));
        EXPECT_EQ(results.counters.retransmits, results.counters.trims) << platform << links << job;
        EXPECT_EQ(results.counters.drops, 0) << platform << links << job;
      }
    }
  }
}

TEST(Mrc, OutlastsAnOutageOfTwoSecondsAndGivesUpAfter30) {
  for (const std::string platform : {"mrc", "uet"}) {
    const auto outage = [&platform](const std::string& lasting) {
      return run(bare(leaf_spine(2, 1, 2), "{kind: allreduce, size: 4MiB}", platform),
                 {"faults=[{kind: link-down, link: [host1, leaf0], at: 50us" + lasting + "}]"});
    };
    EXPECT_TRUE(outage(", for: 2s").jobs[0].completed) << platform;
    EXPECT_NEAR(outage("").simulated / 30_s, 1, 0.01) << platform;
  }
}

TEST(Mrc, AProbeFindsALostTailWithinFourRoundTrips) {
  const std::string yaml = bare(star(2), flow(0, 1, "4KB"), "mrc");
  const Results results =
      run(yaml, {"faults=[{kind: loss, link: [host0, leaf0], probability: 1, for: 2us}]"});
  EXPECT_EQ(results.counters.retransmits, 1);
  EXPECT_EQ(results.counters.timeouts, 0);
  EXPECT_LT(results.jobs[0].time, run(yaml).jobs[0].time * 5);
}

TEST(Mrc, ResendsOnlyWhatWasLost) {
  const Results results =
      run(bare(star(2), flow(0, 1, "100MB"), "mrc"),
          {"faults=[{kind: loss, link: [host0, leaf0], one_way: true, probability: 0.002}]"});
  EXPECT_GT(results.counters.retransmits, 20);
  EXPECT_LE(results.counters.retransmits, results.counters.drops);
}

TEST(Mrc, LeavesAFailureWithinTensOfMicrosecondsUnaided) {
  for (const std::string fault :
       {"kind: loss, link: [p0-leaf1, p0-spine2], probability: 1",
        "kind: switch-down, switch: p1-spine0", "kind: switch-down, switch: p1-leaf1",
        "kind: plane-down, plane: 0"}) {
    const Results results = run(bare(leaf_spine(2, 4, 2, "planes: 2"), flow(0, 2, "60MB"), "mrc"),
                                {"faults=[{at: 100us, " + fault + "}]"});
    EXPECT_GT(results.faults[0].lost_packets, 0) << fault;
    EXPECT_LT(results.faults[0].bypass, 50_us) << fault;
    EXPECT_LT(*results.faults[0].recovery, 100_us) << fault;
  }
}

TEST(Mrc, ProbesBringAPathBack) {
  const auto bytes_over_spine0 = [](const std::string& lasting) {
    return run(bare(leaf_spine(2, 2, 1), flow(0, 1, "400MB"), "mrc"),
               {"faults=[{kind: loss, link: [leaf0, spine0], probability: 1, " + lasting + "}]"})
        .ports[3]
        .counters.tx_bytes;
  };
  EXPECT_LT(bytes_over_spine0(""), 2_MB);
  // The third answer comes after 3 ms of the 8.3, and then it carries half.
  EXPECT_NEAR(bytes_over_spine0("for: 500us") / bytes_in(5300_us, 200_Gbps), 1, 0.03);
}

}  // namespace
}  // namespace weft
