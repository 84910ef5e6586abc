#include "support.hpp"

namespace weft {
namespace {

const Sets kLossy = {"nic.cc=none", "switch.flow_control=none"};

TEST(Buffer, FullQueuesSettleAtTheirDynamicThreshold) {
  for (const int queues : {1, 3}) {
    for (const double alpha : {0.25, 1.0, 4.0}) {
      std::string jobs;
      for (int i = 0; i < queues; ++i) {
        jobs += fmt::format("{{kind: incast, hosts: {}-{}, to: {}, size: 40MB}},", 4 * i, 4 * i + 2,
                            4 * i + 3);
      }
      const Results results =
          run(bare(star(12), jobs),
              kLossy + Sets{fmt::format("switch.buffer={{size: 8MB, alpha: {}}}", alpha),
                            "until=100us"});
      EXPECT_NEAR(results.counters.peak_queue.real() / (8e6 * alpha / (1 + queues * alpha)), 1,
                  0.01);
      EXPECT_GT(results.counters.drops, 0);
      EXPECT_THAT(results.jobs[0].stop.text(), HasSubstr("until (100us)"));
    }
  }
}

TEST(Buffer, MarksFollowTheEcnCurve) {
  // The queue rises to 2,000 packets at one a packet time and drains as fast, so it is uniform.
  const auto marked_share = [](const std::string& ecn) {
    const Results results = run(bare(star(3), "{kind: incast, to: 2, size: 8192000}"),
                                {"nic.cc=none", "switch.ecn=" + ecn});
    return static_cast<double>(results.counters.ecn_marks) / 4000;
  };
  EXPECT_EQ(marked_share("none"), 0);
  EXPECT_NEAR(marked_share("{min: 4178000, max: 4178000}"), 0.5, 0.002);
  EXPECT_NEAR(marked_share("{min: 0, max: 4178000, probability: 0.4}"), 0.5 + 0.5 * 0.2, 0.02);
}

TEST(Pfc, LosesNothingHoweverSmallThePool) {
  for (const char* buffer : {"switch.buffer.size=8MB", "switch.buffer.size=0",
                             "switch.flow_control={xoff: 20KB, xon: 10KB}"}) {
    const Results results = run("topology: " + leaf_spine(4, 2, 8, "uplink: {length: 300m}") +
                                    "\njobs: [{kind: incast, to: 0, size: 2MB}]",
                                {"nic.cc=none", buffer});
    EXPECT_TRUE(results.completed);
    EXPECT_GT(results.counters.pfc_pauses, 0) << buffer;
    EXPECT_EQ(results.counters.drops, 0) << buffer;
  }
}

TEST(Pfc, AQueueOvershootsByTheRoundTripOfThePause) {
  // One port fills at 300 Gb/s, and goes on doing so for the 10 us that the cable takes both ways.
  const std::string yaml = bare(
      "{kind: star, hosts: 2, link: {delay: 5us}, overrides: [{link: [host1, leaf0], rate: 100G}]}",
      flow(0, 1, "10MB"));
  const Sets fixed = {"nic.cc=none", "switch.flow_control.xoff=200KB"};
  EXPECT_NEAR(run(yaml, fixed).counters.peak_queue.real(), 200e3 + 375e3, 10e3);
  const Counters short_of_headroom =
      run(yaml, fixed + Sets{"switch.flow_control.headroom=300KB", "until=1ms"}).counters;
  EXPECT_GT(short_of_headroom.drops, 0);
  EXPECT_EQ(short_of_headroom.headroom_drops, short_of_headroom.drops);
}

/// The bytes that two endless flows in priorities 1 and 2 get through one port, as a ratio.
double share_of_port(const std::string& classes,
                     const std::string& flow_control = "{xoff: 200KB}") {
  const Results results =
      run(bare(star(3), flow(0, 2, "1GB", "priority: 1") + "," + flow(1, 2, "1GB", "priority: 2")),
          {"nic.cc=none", "switch.flow_control=" + flow_control, "switch.classes=" + classes,
           "until=4ms"});
  return results.jobs[0].bytes / results.jobs[1].bytes;
}

TEST(Classes, ShareAPortByWeightOrStrictly) {
  EXPECT_NEAR(share_of_port("{}"), 1, 0.01);
  EXPECT_NEAR(share_of_port("{1: {weight: 60}, 2: {weight: 20}}"), 3, 0.05);
  EXPECT_NEAR(share_of_port("{1: {weight: 60}, 2: {weight: 20}}", "credit"), 3, 0.05);
  EXPECT_GT(share_of_port("{1: {strict: true}}"), 100);
}

TEST(Classes, ALossyOneDropsBesideALosslessOne) {
  const Results results = run(bare(star(6),
                                   "{kind: incast, hosts: 0-1, to: 2, size: 10MB, priority: 0}, "
                                   "{kind: incast, hosts: 3-4, to: 5, size: 10MB}"),
                              {"nic.cc=none", "nic.timeout=1ms", "switch.buffer.size=2MB",
                               "switch.classes.0.lossless=false"});
  EXPECT_GT(
      results.jobs[0].flows[0].record.retransmits + results.jobs[0].flows[1].record.retransmits, 0);
  EXPECT_EQ(
      results.jobs[1].flows[0].record.retransmits + results.jobs[1].flows[1].record.retransmits, 0);
  EXPECT_GT(results.counters.pfc_pauses, 0);
}

}  // namespace
}  // namespace weft
