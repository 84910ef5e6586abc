#include "runtime/straggler.hpp"
#include "scenario/presets.hpp"
#include "support.hpp"

namespace weft {
namespace {

std::string one_fault(const std::string& keys) { return "faults=[{" + keys + "}]"; }

const PortResult& port_to(const Scenario& scenario, const Results& results, const std::string& node,
                          const std::string& peer) {
  return *std::ranges::find_if(results.ports, [&](const PortResult& port) {
    return scenario.graph.name(port.node) == node &&
           scenario.graph.name(scenario.graph.ports(port.node)[port.port].peer) == peer;
  });
}

TEST(BitErrors, FecHidesThemUntilFramesAreLostAtTheComputedRatio) {
  const auto at = [](const std::string& more) {
    return run(bare(star(2), flow(0, 1, "200MB", "transport: udp")),
               {one_fault("kind: ber, link: [leaf0, host1], one_way: true, " + more)});
  };
  const auto loss = [](const Results& results) {
    return static_cast<double>(results.counters.drops) /
           static_cast<double>(results.counters.data_packets);
  };
  const Results quiet = at("ber: 2e-4");
  EXPECT_EQ(quiet.counters.drops, 0);
  // 1 - (1 - 2e-4)^5440 of 78.125 million codewords a second.
  EXPECT_NEAR(static_cast<double>(quiet.counters.fec_corrected) / (quiet.simulated / 1_s), 5.18e7,
              1e5);
  EXPECT_NEAR(loss(at("ber: 1.5e-3")), 0.072, 0.004);
  EXPECT_NEAR(loss(at("ber: 2e-3")), 0.506, 0.01);
  EXPECT_GT(at("ber: 5e-4, burst: 0.3").counters.drops, at("ber: 5e-4").counters.drops + 20);
}

TEST(BitErrors, ARampClimbsLogarithmicallyAndSpellsComeAndGo) {
  const BerCourse ramp{.from = 1e-8, .to = 1e-4, .ramp = 4_ms};
  EXPECT_NEAR(ramp.at(2_ms) / 1e-6, 1, 0.02);
  EXPECT_EQ(ramp.at(4_ms), 1e-4);
  EXPECT_EQ(ramp.next_change(4_ms), kNever);
  const BerCourse spells{.from = 1e-6, .to = 8e-4, .spell = 1_ms};
  int bad = 0;
  for (Time now; now < 1_s; now = spells.next_change(now)) bad += spells.at(now) == 8e-4 ? 1 : 0;
  EXPECT_NEAR(bad, 500, 50);
  EXPECT_THAT(refusal(bare(star(2), ""),
                      {one_fault("kind: ber, link: [host0, leaf0], ber: 1e-3, from: 1e-6")}),
              HasSubstr("add \"ramp\""));
}

TEST(Flaps, ALinkGoesDownOnceAPeriod) {
  const Scenario scenario = load(bare(leaf_spine(2, 2, 1), flow(0, 1, "100MB"), "mrc"),
                                 {one_fault("kind: link-flap, link: [leaf0, spine1], period: "
                                            "100us, down: 10us, at: 50us, for: 1ms")});
  const Results results = simulate(scenario);
  EXPECT_TRUE(results.completed);
  EXPECT_EQ(port_to(scenario, results, "spine1", "leaf0").faults.link_downs, 10);
  EXPECT_GT(results.faults[0].lost_packets, 0);
}

TEST(SlowHost, StretchesComputeForAsLongAsItLasts) {
  const std::string yaml = bare(star(2), flow(0, 1, "1B", "compute: 1ms"));
  const auto delay = [&](const std::string& more) {
    return in_us(
        run(yaml, {one_fault("kind: host-slow, host: 0, factor: 0.25, " + more)}).jobs[0].time -
        run(yaml).jobs[0].time);
  };
  EXPECT_NEAR(delay(""), 3000, 0.01);
  EXPECT_NEAR(delay("at: 100us, for: 400us"), 300, 0.01);
}

TEST(SlowHost, FeedsAllOfItsConnectionsAtItsShare) {
  const Results results = run(bare(star(3), flow(0, 1, "10MB") + "," + flow(0, 2, "10MB")),
                              {one_fault("kind: host-slow, host: host0, factor: 0.4")});
  EXPECT_NEAR(results.simulated / roce_wire_time(20_MB), 2.5, 0.02);
}

TEST(SlowReceiver, PausesOrWithholdsCreditsOrDrops) {
  for (const std::string platform : {"roce-ecmp", "infiniband"}) {
    const Results results =
        run(bare(star(2), flow(0, 1, "20MB"), platform),
            {"nic.cc=none", one_fault("kind: receiver-slow, host: 1, factor: 0.25")});
    EXPECT_NEAR(results.jobs[0].time / results.jobs[0].ideal, 4, 0.06) << platform;
    EXPECT_EQ(results.counters.drops, 0);
    EXPECT_GT(results.counters.pfc_pauses + results.counters.credit_stalls, 10);
  }
  const Results lossy = run(bare(star(2), flow(0, 1, "20MB", "transport: udp"), "tcp"),
                            {"nic={transport: {kind: udp, rate: 400G}, cc: none}",
                             one_fault("kind: receiver-slow, host: 1, factor: 0.01")});
  EXPECT_GT(lossy.counters.drops, lossy.counters.data_packets / 2);
}

TEST(SlowReceiver, APauseStormSpreadsToABystanderUnlessTheWatchdogActs) {
  const std::string yaml = bare(leaf_spine(2, 1, 2), flow(0, 2, "20MB", "background: true") + "," +
                                                         flow(1, 3, "1MB", "start: 200us"));
  const auto bystander = [&](const std::string& flow_control) {
    return run(yaml, {"nic.cc=none", "switch.flow_control=" + flow_control,
                      one_fault("kind: receiver-slow, host: 2, factor: 0, for: 5ms")})
        .jobs[1]
        .time;
  };
  EXPECT_GT(bystander("{kind: pfc, xoff: 100KB}"), 4700_us);
  EXPECT_LT(bystander("{kind: pfc, xoff: 100KB, watchdog: 100us}"), 500_us);
}

TEST(SlowReceiver, ALastingPauseTripsTheWatchdogOnceEachDetectionAndRestoration) {
  for (const int restoration_us : {400, 900}) {
    const Results results =
        run(bare(star(2), flow(0, 1, "1GB")),
            {"until=5ms", "switch.flow_control={kind: pfc, watchdog: 100us}",
             fmt::format("switch.flow_control.watchdog_restore={}us", restoration_us),
             one_fault("kind: receiver-slow, host: 1, factor: 0")});
    EXPECT_EQ(results.counters.pfc_storms, 5000 / (100 + restoration_us));
  }
}

TEST(Maintenance, DrainsASpineWithoutLossOnEveryPlatform) {
  for (const Platform& platform : platforms()) {
    Sets sets = {one_fault("kind: maintenance, switch: spine1, at: 30us")};
    if (platform.name == "infiniband" || platform.name == "infiniband-sm") {
      sets.emplace_back("switch.routing.reaction=10us");
    }
    const Scenario scenario = load(bare(leaf_spine(2, 3, 6, "uplink: {rate: 1600G}"),
                                        "{kind: shift, by: 6, size: 20MB}", platform.name),
                                   sets);
    const Results results = simulate(scenario);
    EXPECT_TRUE(results.completed) << platform.name;
    EXPECT_EQ(results.counters.drops, 0) << platform.name;
    EXPECT_LT(port_to(scenario, results, "leaf0", "spine1").counters.tx_bytes, 9_MB)
        << platform.name;
  }
}

TEST(Maintenance, ALeafNeedsAnotherPlane) {
  const auto yaml = [](const std::string& more) {
    return bare(leaf_spine(2, 2, 2, more), "{kind: shift, by: 2, size: 20MB}", "spectrum-x");
  };
  EXPECT_THAT(refusal(yaml(""), {one_fault("kind: maintenance, switch: leaf1")}),
              HasSubstr("no way around"));
  const Scenario scenario =
      load(yaml("planes: 2"), {one_fault("kind: maintenance, switch: p1-leaf1, at: 20us")});
  const Results results = simulate(scenario);
  EXPECT_EQ(results.counters.drops, 0);
  EXPECT_LT(port_to(scenario, results, "p1-leaf1", "host2").counters.tx_bytes, 1100_KB);
  EXPECT_LT(port_to(scenario, results, "host2", "p1-leaf1").counters.tx_bytes, 1100_KB);
}

TEST(DrainPolicy, EndsTheLossesAtThePollAfterTheThreshold) {
  const std::string yaml =
      bare(leaf_spine(2, 4, 2), "{kind: shift, by: 2, size: 100MB}", "spectrum-x");
  const std::string optic = one_fault("kind: ber, link: [leaf0, spine2], ber: 1.5e-3, at: 120us");
  const Results drained = run(yaml, {optic, "drain={poll: 100us, delay: 50us}"});
  ASSERT_EQ(drained.drains.size(), 1);
  EXPECT_EQ(drained.drains[0].at, 250_us);
  EXPECT_LT(drained.faults[0].bypass, 135_us);
  EXPECT_LT(drained.counters.drops * 5, run(yaml, {optic}).counters.drops);
  EXPECT_TRUE(run(yaml, {optic, "drain={uncorrectable: off}"}).drains.empty());
}

TEST(DrainPolicy, ActsOnBerOrFlapsButNeverCutsAHostOff) {
  const std::string yaml = bare(leaf_spine(2, 2, 1), flow(0, 1, "50MB"), "mrc");
  const auto first = [&](const std::string& fault) {
    return run(yaml, {one_fault(fault), "drain={ber: 1e-5, flaps: 3, poll: 10us}"}).drains.at(0);
  };
  EXPECT_NEAR(in_us(first("kind: ber, link: [leaf0, spine0], ber: 1e-4, ramp: 400us").at), 305, 6);
  EXPECT_EQ(first("kind: link-flap, link: [leaf0, spine0], period: 100us").at, 200_us);
  EXPECT_FALSE(first("kind: ber, link: [leaf0, host0], ber: 1e-4").drained);
}

TEST(Straggler, IsTheRankBehindTheSlowLinkOrTheSlowHost) {
  const std::string yaml = bare(star(16), "{kind: allreduce, size: 32MiB, compute: 100us}");
  EXPECT_FALSE(run(yaml).jobs[0].straggler);

  const Scenario scenario = load(
      yaml,
      {"nic.cc=none",
       one_fault("kind: link-slow, link: [host7, leaf0], factor: 0.5, at: 300us, for: 400us")});
  const Straggler behind_link = simulate(scenario).jobs[0].straggler.value();
  EXPECT_EQ(behind_link.rank, 7);
  EXPECT_EQ(scenario.graph.ports(behind_link.link->first)[behind_link.link->second].link,
            scenario.faults[0].links[0]);
  EXPECT_THAT(in_us(behind_link.delay), between(120, 200));

  const Straggler computing =
      run(yaml, {one_fault("kind: host-slow, host: 3, factor: 0.5, for: 200us")})
          .jobs[0]
          .straggler.value();
  EXPECT_EQ(computing.host, 3);
  EXPECT_FALSE(computing.link);
  EXPECT_NEAR(computing.gpu_us_lost, 15 * 100, 30);
}

TEST(Straggler, IsNotNamedInAHealthyRingThatKeepsToItsIdeal) {
  const JobResult job =
      run("platform: spectrum-x\ntopology: " + leaf_spine(2, 64, 64, "link: {rate: 100G}") +
          "\njobs: [{kind: allreduce, hosts: 0-69, size: 2240KiB}]")
          .jobs[0];
  EXPECT_LT(job.time / job.ideal, 1.02);
  EXPECT_FALSE(job.straggler);
}

TEST(Straggler, CostsWhatTheJobLostAndAHealthyJobHasNone) {
  const std::string rail = "{kind: rail, servers: 4, gpus_per_server: 4, spines: 4}";
  for (const std::string& topology : {leaf_spine(4, 4, 4), rail}) {
    for (const std::string job :
         {"allreduce, size: 4MiB", "allreduce, algorithm: tree, size: 4MiB, compute: 50us",
          "alltoall, size: 4MiB", "training, pp: 4, pp_size: 256KiB, dp_size: 1MiB"}) {
      const std::string yaml = bare(topology, "{kind: " + job + ", iterations: 2}", "roce-ecmp");
      const Results healthy = run(yaml);
      EXPECT_FALSE(healthy.jobs[0].straggler) << job;
      const auto measured = [&](const std::string& fault) {
        const Scenario scenario = load(yaml, {one_fault(fault)});
        Results results = simulate(scenario);
        measure_stragglers(scenario, results, {}, simulate);
        return results.jobs[0];
      };
      const JobResult slowed = measured("kind: host-slow, host: 5, factor: 0.1");
      EXPECT_EQ(slowed.straggler.value().host, 5) << job;
      EXPECT_EQ(slowed.straggler.value().delay, slowed.time - healthy.jobs[0].time) << job;
      EXPECT_FALSE(measured("kind: ber, link: [leaf0, spine0], ber: 1e-6").straggler) << job;
    }
  }
}

TEST(Straggler, IsFoundBehindABriefFaultInALongJob) {
  const std::string yaml =
      "platform: spectrum-x\ntopology: " + leaf_spine(3, 64, 64, "link: {rate: 100G}") +
      "\njobs: [{kind: allreduce, hosts: 0-129, size: 8320KiB, iterations: 16}]";
  const std::string slowed =
      "kind: link-slow, link: [host77, leaf1], factor: 0.1, at: 500us, for: ";
  const Scenario scenario = load(yaml, {one_fault(slowed + "25us")});
  const Straggler straggler = simulate(scenario).jobs[0].straggler.value();
  EXPECT_EQ(scenario.graph.ports(straggler.link->first)[straggler.link->second].link,
            scenario.faults[0].links[0]);
  EXPECT_NEAR(in_us(straggler.delay), 25 * (1 - 0.1), 3);
  EXPECT_FALSE(run(yaml, {one_fault(slowed + "1us")}).jobs[0].straggler);
}

TEST(Straggler, NamesALossyUplink) {
  const Scenario scenario =
      load(bare(leaf_spine(4, 4, 4), "{kind: allreduce, size: 32MiB}", "spectrum-x"),
           {one_fault("kind: loss, link: [leaf1, spine2], one_way: true, probability: 5%")});
  const Straggler straggler = simulate(scenario).jobs[0].straggler.value();
  EXPECT_EQ(straggler.rank, 7);
  EXPECT_EQ(scenario.graph.ports(straggler.link->first)[straggler.link->second].link,
            scenario.faults[0].links[0]);
}

}  // namespace
}  // namespace weft
