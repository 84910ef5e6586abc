#include "support.hpp"

namespace weft {
namespace {

std::string spectrum_x(const std::string& topology, const std::string& jobs) {
  return bare(topology, jobs, "spectrum-x");
}

double slowest_gbps(const std::string& yaml, const Sets& sets = {}) {
  return run(yaml, sets).jobs[0].goodput_gbps.min;
}

TEST(Telemetry, AloneCutsAnIncastWithinTwoRoundTripsAndSettlesAtEqualShares) {
  const Results results =
      run(spectrum_x(leaf_spine(2, 4, 4), "{kind: incast, hosts: 0-3, to: 4, size: 20MB}"),
          {"switch.ecn=none"}, {.traced_job = 0});
  // Each sender's own round trips: one for its first packet, and one for the packet sent then.
  std::array<std::vector<std::pair<Time, Time>>, 4> trips;
  for (const TraceRecord& step : results.trace) {
    if (step.event.what == TraceEvent::What::placed) {
      trips.at(step.src).emplace_back(step.sent_at, step.event.at + 4_us);
    }
  }
  for (const auto& packets : trips) {
    const auto first_from = [&packets](Time time) {
      return std::ranges::lower_bound(packets, time, {}, &std::pair<Time, Time>::first);
    };
    const auto gbps = [&](Time from, Time length) {
      return in_gbps(rate_of(4178_B * (first_from(from + length) - first_from(from)), length));
    };
    EXPECT_GT(gbps(0_us, 8_us), 390);
    EXPECT_LT(gbps(first_from(packets[0].second + 1_us)->second, 20_us), 200);
    EXPECT_NEAR(gbps(1_ms, 400_us), 100, 5);
  }
  EXPECT_EQ(results.counters.ecn_marks + results.counters.pfc_pauses, 0);
}

TEST(Telemetry, WithoutItDelayAndEcnStillHoldTheQueue) {
  const Results results = run(spectrum_x(star(9), "{kind: incast, to: 8, size: 10MB}"),
                              {"switch.in_band_telemetry=false"});
  EXPECT_LT(results.jobs[0].time / results.jobs[0].ideal, 1.1);
  EXPECT_LT(Time(results.jobs[0].packet_latency.quantile(0.5)), 15_us);
}

TEST(Telemetry, IgnoresTheBacklogOfAnotherClass) {
  for (const std::string cc : {"spectrum-x", "switch-rate"}) {
    EXPECT_GT(
        slowest_gbps(spectrum_x(star(3), flow(0, 2, "20MB", "start: 100us") + "," +
                                             flow(1, 2, "1GB",
                                                  "priority: 0, transport: udp, background: true")),
                     {"switch.classes={3: {strict: true}, 0: {lossless: false}}", "nic.cc=" + cc}),
        340)
        << cc;
  }
}

TEST(Telemetry, ALargeIncastKeepsTheLinkBusy) {
  for (const std::string cc : {"spectrum-x", "switch-rate"}) {
    const JobResult job =
        run(spectrum_x(star(65), "{kind: incast, to: 64, size: 2MB}"), {"nic.cc=" + cc}).jobs[0];
    EXPECT_LT(job.time / job.ideal, 1.15) << cc;
  }
}

TEST(Ddp, DefaultRetriesOutlastDefaultConvergence) {
  EXPECT_TRUE(run(spectrum_x(leaf_spine(2, 4, 4), "{kind: shift, by: 4, size: 8MB}"),
                  {"faults=[{kind: link-down, link: [leaf0, spine0], at: 50us}]"})
                  .completed);
}

TEST(Ddp, OneConnectionFillsTwoLongPlanes) {
  const Results results =
      run(bare(leaf_spine(2, 1, 1, "planes: 2, link: {rate: 200G, length: 10km}"),
               flow(0, 1, "200MB"), "spectrum-x"));
  EXPECT_LT(results.jobs[0].time / results.jobs[0].ideal, 1.02);
}

TEST(Ddp, TheSenderDoesNotOverrunTheReceiverBehindASlowPlane) {
  const Results results =
      run(bare(leaf_spine(2, 2, 2, "planes: 4, link: {rate: 200G}"), flow(0, 2, "100MB"),
               "infiniband-ar"),
          {"faults=[{kind: link-slow, link: [host2, p0-leaf1], factor: 0.25}]"});
  EXPECT_EQ(results.counters.retransmits, 0);
  EXPECT_GT(results.jobs[0].goodput_gbps.min, 200) << "round-robin's rate";
}

TEST(AdaptiveRouting, WeightsOrNeighboursSeeARemoteLoss) {
  const std::string yaml = spectrum_x(leaf_spine(2, 4, 16, "parallel: 4"),
                                      "{kind: shift, by: 16, size: 8MiB, start: 200us}") +
                           "faults: [{kind: link-down, link: [leaf1, spine0], index: 0-2}]";
  const auto slowdown = [&](const char* routing) {
    return run(yaml, {"switch.convergence=100us", std::string("switch.routing=") + routing})
               .jobs[0]
               .time /
           roce_wire_time(8_MiB) * 13 / 16;
  };
  EXPECT_GT(slowdown("{weighted: false}"), 2);
  EXPECT_THAT(slowdown("{weighted: true}"), between(1, 1.25));
  EXPECT_THAT(slowdown("{weighted: false, neighbours: true}"), between(1, 1.25));
}

TEST(Planes, AddUpAndFollowTheirState) {
  const std::string yaml =
      spectrum_x(leaf_spine(2, 2, 2, "planes: 4, link: {rate: 200G}"), flow(0, 2, "400MB"));
  const double plane = 200 * 4096.0 / 4178;
  const std::string slow = "faults=[{kind: link-slow, link: [host2, p0-leaf1], factor: 0.25}]";
  EXPECT_NEAR(slowest_gbps(yaml) / plane, 4, 0.02);
  EXPECT_NEAR(slowest_gbps(yaml, {"nic.plane_balancing=hash"}) / plane, 1, 0.01);
  EXPECT_NEAR(slowest_gbps(yaml, {"nic.transport=go-back-n"}) / plane, 1, 0.01);
  EXPECT_NEAR(slowest_gbps(yaml, {slow}) / plane, 3.25, 0.05);
  EXPECT_NEAR(slowest_gbps(yaml, {slow, "nic.plane_balancing=round-robin"}) / plane, 1, 0.02);
}

TEST(Planes, ProbesFindAFarFailureAndItsRepair) {
  for (const std::string cc : {"spectrum-x", "none"}) {
    const auto delay = [&cc](const std::string& lasting) {
      const Results results =
          run(spectrum_x(leaf_spine(2, 1, 1, "planes: 2, link: {rate: 100G}"), flow(0, 1, "500MB")),
              {"nic.cc=" + cc,
               "faults=[{kind: link-down, link: [host1, p1-leaf1], at: 1ms, " + lasting + "}]"});
      EXPECT_TRUE(results.completed);
      return in_us(results.jobs[0].time - results.jobs[0].ideal) / 1000;
    };
    EXPECT_THAT(delay("for: 6ms"), between(3, 6.5)) << cc;
    EXPECT_THAT(delay(""), between(19, 24)) << cc;
  }
}

TEST(Planes, ShortMessagesUseThemAll) {
  const Results results =
      run(spectrum_x("{kind: star, hosts: 2, planes: 4}", flow(0, 1, "1KB", "iterations: 40")));
  for (std::size_t port = 0; port < 4; ++port) {
    EXPECT_EQ(results.ports[port].counters.tx_packets, 10);
  }
}

TEST(MixedFleet, OnlyPairsThatCanReorderAreSprayed) {
  const std::string yaml =
      spectrum_x(leaf_spine(2, 4, 3, "overrides: [{link: [leaf0, spine0], delay: 3us}]"),
                 flow(0, 3, "4MB") + "," + flow(1, 4, "4MB") + "," + flow(5, 2, "4MB"));
  for (const std::string others : {"hash", "flowlet"}) {
    const Results results =
        run(yaml, {"nic.model=bluefield-3", "nic.overrides=[{hosts: 4-5, model: connectx-7}]",
                   "switch.routing.others=" + others});
    EXPECT_GE(results.jobs[0].reorder_distance.max(), 20) << "2 us is 24 packets";
    EXPECT_EQ(results.jobs[1].reorder_distance.max() + results.jobs[2].reorder_distance.max(), 0);
    EXPECT_EQ(results.counters.retransmits, 0);
  }
  EXPECT_GT(run(yaml, {"nic.transport.window=8", "until=5ms"}).counters.retransmits, 0);
  EXPECT_THAT(refusal("topology: {kind: star, hosts: 2, planes: 2}\nnic: {model: connectx-7}"),
              HasSubstr("connectx-7 has 1 at 400Gbps"));
}

TEST(Tenants, PayForVxlanBetweenLeavesOnly) {
  const std::string yaml =
      spectrum_x(leaf_spine(2, 1, 3), flow(0, 3, "40MB") + "," + flow(1, 2, "40MB")) +
      "tenants: {red: [0, 3], blue: 1-2}";
  const Results results = run(yaml);
  EXPECT_NEAR(results.jobs[0].goodput_gbps.min / results.jobs[1].goodput_gbps.min, 4178.0 / 4228,
              0.006);
  EXPECT_EQ(results.tenants.at(1).bytes, 40_MB);
  EXPECT_THAT(refusal(yaml, {"tenants.red=0", "tenants.blue=1-3"}),
              HasSubstr("host0 in tenant \"red\" to host3 in tenant \"blue\""));
  EXPECT_THAT(refusal(yaml, {"tenants.blue=0-2"}), HasSubstr("keep it in one"));
}

TEST(Buffer, StaticPartsAreEqual) {
  const Results results = run(bare(star(8), "{kind: incast, hosts: 0-3, to: 7, size: 20MB}"),
                              {"nic.cc=none", "switch.flow_control=none",
                               "switch.buffer={kind: static, size: 8MB}", "until=100us"});
  EXPECT_NEAR(results.counters.peak_queue.real(), 1e6, 4178);
}

TEST(Tcp, AddsItsKernelsAndDoublesItsWindowEachRound) {
  const auto time = [](const std::string& size) {
    return in_us(
        run(bare(star(2), flow(0, 1, size), "tcp"), {"nic.transport.rate=off"}).jobs[0].time);
  };
  EXPECT_NEAR(time("1"), 24, 0.01);
  EXPECT_NEAR(time("286720"), 3 * 24, 5) << "10, 20 and 40 packets";
  EXPECT_LT(time("200MB") / in_us(roce_wire_time(200_MB)), 1.05);
}

TEST(Udp, SendsAtItsRateAndResendsNothing) {
  const Results results =
      run(bare(star(4), "{kind: incast, to: 3, size: 10MB, transport: {kind: udp, rate: 200G}}"),
          {"switch.flow_control=none", "switch.buffer.size=100KB"});
  EXPECT_NEAR(results.jobs[0].time / roce_wire_time(10_MB), 2, 0.01);
  EXPECT_NEAR(static_cast<double>(results.counters.drops) /
                  static_cast<double>(results.counters.data_packets),
              1 / 3.0, 0.01);
  EXPECT_EQ(results.counters.retransmits, 0);
}

}  // namespace
}  // namespace weft
