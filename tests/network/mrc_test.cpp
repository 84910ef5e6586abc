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
  const Time rtt = 4_us + wire_time(4258_B + 166_B, 400_Gbps) * 2;
  EXPECT_NEAR(results.counters.peak_queue.real(), bytes_in(rtt, 400_Gbps).real(), 4258);
  EXPECT_GT(results.counters.trims, 0);
  EXPECT_EQ(results.counters.retransmits, results.counters.trims);
  EXPECT_EQ(results.counters.drops + results.counters.pfc_pauses, 0);
  EXPECT_LT(results.jobs[0].time / results.jobs[0].ideal, 1.06);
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
