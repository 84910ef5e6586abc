#include "scenario/presets.hpp"
#include "support.hpp"

namespace weft {
namespace {

const std::string kSmall =
    "topology: {kind: star, hosts: 4}\n"
    "jobs:\n"
    "  - {name: train, kind: allreduce, size: 1MiB}\n";

TEST(Scenario, LayersGoPresetModelFileAssignment) {
  const std::string file = kSmall + "switch: {model: deep-buffer, latency: 1us}\n";
  EXPECT_EQ(load(file).switches[0].pool, 8_GB);
  EXPECT_EQ(load(file).switches[0].latency, 1_us);
  EXPECT_EQ(load(file, {"switch.latency=2us"}).switches[0].latency, 2_us);
  EXPECT_EQ(load(file, {"switch.model=spectrum-4"}).switches[0].pool, 158'229'504_B);
}

TEST(Scenario, AnAssignedChipReplacesTheFiguresOfASavedScenario) {
  const Scenario scenario = load(to_yaml(load(kSmall).settings), {"switch.model=deep-buffer"});
  EXPECT_EQ(scenario.switches[0].pool, 8_GB);
  EXPECT_THAT(scenario.warnings,
              testing::ElementsAre(HasSubstr("switch.buffer.size, switch.cut_through")));
}

TEST(Scenario, ASavedScenarioChangesPlatformWhole) {
  for (const Platform& from : platforms()) {
    const std::string saved = to_yaml(load(kSmall, {"platform=" + from.name}).settings);
    for (const Platform& to : platforms()) {
      const Value direct = load(kSmall, {"platform=" + to.name}).settings;
      const Value changed = load(saved, {"platform=" + to.name}).settings;
      EXPECT_EQ(to_yaml(changed["switch"]) + to_yaml(changed["nic"]),
                to_yaml(direct["switch"]) + to_yaml(direct["nic"]))
          << from.name << " to " << to.name;
    }
  }
}

TEST(Scenario, AParameterTurnsNoMechanismOnButEcn) {
  EXPECT_THAT(refusal(kSmall + "nic: {cc: none}", {"nic.cc.rpg_gd=10"}),
              HasSubstr("belongs to kind dcqcn"));
  EXPECT_EQ(load(kSmall + "platform: tcp\nswitch: {ecn: {min: 1KB}}")
                .switches[0]
                .classes[3]
                .ecn.at(400_Gbps)
                .min,
            1_KB);
}

TEST(Scenario, AssignmentsReachIntoJobsAndChoices) {
  const Value settings =
      load(kSmall + "nic: {cc: dcqcn}",
           {"jobs.train.size=1GiB", "nic.cc.min_rate=1Gbps", "topology.link.length=198m"})
          .settings;
  EXPECT_EQ(settings["jobs"].items()[0]["size"].bytes(), 1_GiB);
  EXPECT_EQ(settings["nic"]["cc"]["rpg_min_rate"].rate(), 1_Gbps);
  EXPECT_FALSE(settings["topology"]["link"]["delay"].given());
  EXPECT_THAT(refusal(kSmall, {"jobs.trian.size=1"}), HasSubstr("did you mean \"train\""));
  EXPECT_THAT(refusal(kSmall, {"nic.mtu"}), HasSubstr("KEY=VALUE"));
}

TEST(Scenario, AChoiceThatChangesKindDropsTheOldKeys) {
  const std::string saved = to_yaml(load(kSmall).settings);
  EXPECT_EQ(load(saved, {"nic.cc=none"}).settings["nic"]["cc"].entries().size(), 1U);
  EXPECT_EQ(to_yaml(load(saved).settings), saved);
}

TEST(Scenario, AnAssignedPlatformNamesWhatItDrops) {
  const Scenario scenario =
      load(kSmall + "nic: {cc: none, mtu: 1024}", {"nic.transport=ddp", "platform=roce-ecmp"});
  EXPECT_EQ(scenario.nics[0].control_name, "dcqcn");
  EXPECT_EQ(scenario.nics[0].transport_name, "ddp");
  EXPECT_EQ(scenario.nics[0].framing.mtu, 1024_B);
  EXPECT_THAT(scenario.warnings, testing::ElementsAre(HasSubstr("nic.cc")));
}

TEST(Scenario, Mlx5KeysTakeSysfsNumbers) {
  const Value cc =
      load(kSmall + "nic: {cc: {rpg_time_reset: 55, rpg_ai_rate: 40, rpg_min_dec_fac: 80%}}")
          .settings["nic"]["cc"];
  EXPECT_EQ(cc["rpg_time_reset"].time(), 55_us);
  EXPECT_EQ(cc["rpg_ai_rate"].rate(), 40_Mbps);
  EXPECT_EQ(cc["rpg_min_dec_fac"].number(), 80);
}

TEST(Scenario, OverridesApplyInOrderToTheirDevices) {
  const Scenario scenario = load("topology: " + leaf_spine(2, 2, 2) +
                                 "\nswitch: {overrides: [{switches: 'spine*', latency: 1us}, "
                                 "{switches: [spine1], buffer: {size: 1MB}}]}"
                                 "\nnic: {overrides: [{hosts: 1-2, mtu: 1024}]}");
  EXPECT_EQ(scenario.switches[0].latency, 600_ns);
  EXPECT_EQ(scenario.switches[3].latency, 1_us);
  EXPECT_EQ(scenario.switches[2].pool, 160_MB);
  EXPECT_EQ(scenario.switches[3].pool, 1_MB);
  EXPECT_EQ(scenario.nics[2].framing.mtu, 1024_B);
  EXPECT_EQ(scenario.nics[3].framing.mtu, 4096_B);
}

TEST(Scenario, AnchorsAndMergeKeysWork) {
  const Scenario scenario = load(
      "topology: {kind: star, hosts: 4}\njobs:\n- &a {name: a, kind: shift, by: 1, size: 1KB}\n- "
      "{<<: *a, name: b}");
  EXPECT_EQ(scenario.jobs.at(1).name, "b");
  EXPECT_EQ(scenario.jobs.at(1).workload->volume().bytes, 4000);
}

TEST(Scenario, MistakesGetALineAndARemedy) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"sed: 2", "did you mean \"seed\""},
      {"nic: {cc: dcqnc}", "did you mean \"dcqcn\""},
      {"nic: {latency: 5}", "no unit"},
      {"nic: {mtu: 1024, MTU: 2048}", "twice"},
      {"nic: {mtu: }", "no value"},
      {"nic: {cc: {kind: none, rpg_gd: 3}}", "belongs to kind dcqcn"},
      {"switch: {ecn: {min: 2MB}}", "above max"},
      {"switch: {classes: {8: {weight: 1}}}", "0 to 7"},
      {"switch: {flow_control: {xon: 1KB}}", "xoff"},
      {"switch: [a]", "keys with values"},
      {"\tseed: 1", "tab"},
      {"nic:\u00a0{mtu: 1024, header: 64}", "no-break"},
      {"  - {kind: incast, hosts: 0-2, to: 2, size: 1}", "among the senders"},
      {"  - {kind: shift, by: 4, size: 1}", "itself"},
      {"  - {kind: shift, hosts: 0-1,2-3, by: 1, size: 1}", "in quotes"},
      {"  - {kind: shift, by: 1}", "needs \"size\""},
      {"  - {name: train, kind: shift, by: 1, size: 1}", "two jobs"},
      {"  - {name: b, kind: shift, by: 1, size: 1, after: b}", "circle"},
      {"  - {kind: trace, path: nowhere.cm}", "cannot read"},
  };
  for (const auto& [line, remedy] : mistakes) {
    EXPECT_THAT(refusal(kSmall + line),
                testing::AllOf(testing::StartsWith("test.yaml:4: "), HasSubstr(remedy)))
        << line;
  }
}

TEST(Scenario, InputPastTheLimitsIsRefused) {
  std::string laughs = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(refusal(laughs), HasSubstr("values"));
  EXPECT_THAT(refusal("jobs: " + std::string(100'000, '[')), HasSubstr("nested"));
  EXPECT_THAT(refusal("topology: " + leaf_spine(50'000, 40'000, 2)),
              HasSubstr("links are past the limit"));
  EXPECT_THAT(refusal(bare(star(4), flow(0, 1, "900GB")), {"verify=true"}),
              HasSubstr("verify would hold"));
  EXPECT_THAT(refusal(bare(star(5000), "{kind: alltoall, size: 1MB}"), {"engine=packet"}),
              HasSubstr("connections, past the limit"));
  EXPECT_THAT(refusal(bare(star(20'000), "{kind: alltoall, size: 1MB}")),
              HasSubstr("connections, past the limit"));
  EXPECT_THAT(refusal(bare(star(4), "{kind: poisson, load: 1, duration: 10s, size: 1KB}")),
              HasSubstr("flows are past the limit"));
}

TEST(Scenario, WarnsOfShortHeadroomAndOfSprayingTowardsGoBackN) {
  EXPECT_THAT(load(kSmall).warnings, testing::IsEmpty());
  // Three frames, a pause frame, and 2 us of cable and 1.1 us of pipeline at 50 B/ns.
  EXPECT_THAT(load(kSmall, {"switch.flow_control.headroom=0"}).warnings,
              testing::ElementsAre(HasSubstr("needs 167618B")));
  EXPECT_THAT(load(kSmall, {"switch.routing=adaptive"}).warnings,
              testing::ElementsAre(HasSubstr("ddp")));
}

TEST(Layers, AJobsOwnControlInheritsNoDefaultsFromAnother) {
  const auto settings = [](const std::string& platform) {
    return load(bare(star(2), flow(0, 1, "1MB", "cc: hpcc"), platform))
        .jobs[0]
        .nics[0]
        ->control_settings;
  };
  EXPECT_EQ(settings("spectrum-x"), settings("infiniband"));
}

}  // namespace
}  // namespace weft
