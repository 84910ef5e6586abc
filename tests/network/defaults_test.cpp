// With nothing set, the models are right at any rate and distance, under load and through outages.
#include "support.hpp"

namespace weft {
namespace {

std::string plain(const std::string& platform, const std::string& topology,
                  const std::string& jobs) {
  return fmt::format("platform: {}\ntopology: {}\njobs: [{}]\n", platform, topology, jobs);
}

std::string long_haul(const std::string& rate, const std::string& length) {
  return leaf_spine(2, 2, 1,
                    fmt::format("link: {{rate: {}}}, uplink: {{length: {}}}", rate, length));
}

double slowdown(const Results& results) { return results.jobs[0].time / results.jobs[0].ideal; }

TEST(Defaults, CreditsCoverAnyLink) {
  for (const char* platform : {"infiniband", "infiniband-ar"}) {
    for (const auto& [rate, length] :
         {std::pair("800G", "200m"), {"1.6T", "3m"}, {"400G", "10km"}}) {
      const Scenario scenario = load(plain(platform, long_haul(rate, length), flow(0, 1, "50MB")));
      EXPECT_THAT(scenario.warnings, testing::IsEmpty());
      EXPECT_LT(slowdown(simulate(scenario)), 1.001) << platform << ' ' << rate << ' ' << length;
    }
  }
}

TEST(Defaults, AWarningGivesTheRateThatShortCreditsLeave) {
  const std::string yaml = plain("infiniband", long_haul("400G", "1km"), flow(0, 1, "50MB"));
  for (const char* fixed : {"switch.flow_control.buffer=128KiB", "switch.model=quantum-2"}) {
    const Scenario scenario = load(yaml, {fixed});
    // 31 frames of 4,122 B in a round trip of 10.1 us, a switch's 200 ns and one frame's 82 ns.
    EXPECT_THAT(scenario.warnings, testing::ElementsAre(HasSubstr("98.45 of the 400 Gb/s")));
    EXPECT_NEAR(simulate(scenario).jobs[0].goodput_gbps.min / (98.45 * 4096 / 4122), 1, 0.01);
  }
}

TEST(Defaults, ALoneFlowFillsItsPathUnderEveryControl) {
  for (const char* control : {"spectrum-x", "switch-rate", "dctcp", "timely", "hpcc"}) {
    for (const auto& [rate, length] : {std::pair("100G", "3m"), {"1.6T", "2km"}, {"25G", "80km"}}) {
      const Results results = run(plain("spectrum-x", long_haul(rate, length), flow(0, 1, "40MB")),
                                  {std::string("nic.cc=") + control});
      // HPCC aims at 95%.
      EXPECT_LT(slowdown(results), 1.07) << control << ' ' << rate << ' ' << length;
      EXPECT_EQ(results.counters.timeouts, 0);
    }
  }
}

TEST(Defaults, QueueingIsNotTakenForLoss) {
  for (const char* platform : {"infiniband", "infiniband-ar"}) {
    const Results results = run(plain(platform, leaf_spine(8, 8, 8, "link: {rate: 10G}"),
                                      "{kind: incast, to: 0, size: 500KB}"));
    EXPECT_GT(results.counters.timeouts, 0) << "the queues are longer than the first timeout";
    EXPECT_EQ(results.counters.retransmits, 0) << platform;
    EXPECT_LT(slowdown(results), 1.01);
  }
}

TEST(Defaults, TimeoutsStartShortAndDouble) {
  const auto delay = [](const std::string& outage, const Sets& sets = {}) {
    const Results results =
        run(plain("roce-ecmp", star(2), flow(0, 1, "1")),
            Sets{"faults=[{kind: link-down, link: [host1, leaf0], for: " + outage + "}]"} + sets);
    return results.jobs[0].time / 1_ms;
  };
  EXPECT_NEAR(delay("100us"), 1, 0.02);
  EXPECT_NEAR(delay("10ms"), 1 + 2 + 4 + 8, 0.02);
  EXPECT_NEAR(delay("10ms", {"nic.transport.first_timeout=3ms"}), 3 + 6 + 12, 0.02);
  EXPECT_NEAR(delay("10ms", {"nic.timeout=4ms"}), 4 + 4 + 4, 0.02);
  EXPECT_NEAR(delay("10ms", {"nic.timeout=4ms", "nic.transport.first_timeout=1ms"}), 1 + 2 + 4 + 4,
              0.02);
}

TEST(Defaults, ConnectionsAreAsPatientAsNccl) {
  for (const char* platform : {"roce-ecmp", "spectrum-x", "infiniband", "infiniband-ar"}) {
    const auto through = [platform](const std::string& outage) {
      return run(plain(platform, star(2), flow(0, 1, "10MB")),
                 {"faults=[{kind: link-down, link: [host1, leaf0], at: 50us" + outage + "}]"});
    };
    EXPECT_TRUE(through(", for: 20s").completed) << platform;
    EXPECT_NEAR(through("").simulated / 1_s, 7 * 4.294967, 0.001) << platform;
  }
}

TEST(Defaults, AnOutageThatEndsBeforeRoutesConvergeStallsAJobOnce) {
  const Results results = run(
      plain("spectrum-x", leaf_spine(2, 1, 1), flow(0, 1, "1KB", "iterations: 200, compute: 1ms")),
      {"faults=[{kind: link-down, link: [host1, leaf1], at: 5ms, for: 20ms}]"});
  EXPECT_EQ(
      std::ranges::count_if(results.jobs[0].iterations, [](Time time) { return time > 2_ms; }), 1);
}

TEST(Defaults, DcqcnDoesNotCollapseAnAllToAll) {
  for (const char* rate : {"100G", "400G", "800G"}) {
    const std::string yaml =
        plain("roce-ecmp", leaf_spine(4, 4, 4, fmt::format("link: {{rate: {}}}", rate)),
              "{kind: alltoall, size: 128MiB}");
    EXPECT_LT(run(yaml).jobs[0].time / run(yaml, {"nic.cc=none"}).jobs[0].time, 1.25) << rate;
  }
}

TEST(Defaults, IbCcThrottlesOnlyWhereThereIsCongestion) {
  for (const char* rate : {"100G", "400G", "1.6T"}) {
    const auto cost = [rate](const std::string& platform) {
      const std::string yaml =
          plain(platform, leaf_spine(4, 8, 8, fmt::format("link: {{rate: {}}}", rate)),
                "{kind: permutation, size: 10MB}");
      return run(yaml, {"nic.cc=ib-cc"}).jobs[0].time / run(yaml).jobs[0].time;
    };
    EXPECT_LT(cost("infiniband-ar"), 1.02) << rate;
    EXPECT_LT(cost("infiniband"), 1.25) << "static routes collide at " << rate;
  }
}

TEST(Defaults, ATcpConnectionIsBoundByItsProcessor) {
  const auto gbps = [](const std::string& more) {
    const JobResult job = run(plain("tcp", star(2), flow(0, 1, "100MB", more))).jobs[0];
    return in_gbps(rate_of(job.bytes, job.time));
  };
  EXPECT_NEAR(gbps("") / (42 * 4096.0 / 4178), 1, 0.01);
  EXPECT_NEAR(gbps("qps: 4") / (4 * 42 * 4096.0 / 4178), 1, 0.02);
}

}  // namespace
}  // namespace weft
