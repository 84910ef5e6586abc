// Cases in which other simulators hang or mislead, each with its near relatives. Those that need
// the program itself are in cli/test_field_cases.py.
#include "report/summary.hpp"
#include "scenario/presets.hpp"
#include "support.hpp"

namespace weft {
namespace {

class FieldCase : public testing::TestWithParam<std::string> {
 protected:
  static std::string on(const std::string& topology, const std::string& jobs) {
    return bare(topology, jobs, GetParam());
  }
  static Scenario preset() { return load(on(star(2), flow(0, 1, "1"))); }
  static bool is_lossless() { return preset().switches[0].classes[0].lossless; }
};

/// Loses what reaches `to` from leaf0 at just that time.
std::string loss_at(Time at, const std::string& to) {
  return fmt::format(
      "faults=[{{kind: loss, link: [leaf0, {}], one_way: true, probability: 1, at: {}, for: 1ps}}]",
      to, to_text(at));
}

TEST_P(FieldCase, AMessageWhoseLastPacketOrAckIsLostCompletesOnceAfterATimeout) {
  Sets sets = {"verify=true", "nic.timeout=500us"};
  if (GetParam() == "tcp") sets.emplace_back("nic.transport.kernel_latency=0");
  for (const Bytes size : {1_B, 4096_B, 65'537_B, 1_MB}) {
    const std::string yaml = on(star(2), flow(0, 1, to_text(size)));
    const Results clean = run(yaml, sets, {.traced_job = 0});
    for (const std::string& fault :
         {loss_at(clean.trace.back().event.at, "host1"), loss_at(clean.jobs[0].time, "host0")}) {
      SCOPED_TRACE(to_text(size) + " " + fault);
      const Results results = run(yaml, sets + Sets{fault});
      ASSERT_TRUE(results.completed);
      EXPECT_EQ(results.counters.drops, 1);
      EXPECT_EQ(results.counters.timeouts, 1);
      EXPECT_THAT(in_us(results.jobs[0].time - clean.jobs[0].time), between(495, 510));
      EXPECT_EQ(results.jobs[0].flows.size(), 1U);
      EXPECT_EQ(results.jobs[0].bytes, size);
      EXPECT_EQ(results.checked, size);
      EXPECT_EQ(results.corrupt, 0_B);
      EXPECT_THAT(in_us(results.faults[0].recovery.value()), between(490, 510));
    }
  }
}

TEST_P(FieldCase, AThousandSmallFlowsToOneHostCompleteAndPfcDropsNone) {
  std::string flows;
  for (int index = 0; index < 1000; ++index) {
    flows += fmt::format("{{src: {}, dst: 144, size: 32KiB}},", index % 144);
  }
  for (const std::string& topology : {star(145), leaf_spine(10, 4, 16)}) {
    const Results results =
        run(on(topology, "{kind: flows, flows: [" + flows + "]}"), {"switch.buffer.size=8MB"});
    EXPECT_TRUE(results.completed) << results.jobs[0].stop.text();
    EXPECT_EQ(results.jobs[0].bytes, 32_KiB * 1000);
    if (!is_lossless()) continue;
    EXPECT_EQ(results.counters.drops, 0);
    EXPECT_GT(results.counters.pfc_pauses + results.counters.credit_stalls, 0);
  }
}

/// TCP doubles its timer, and so holds out for 255 timeouts' time.
TEST_P(FieldCase, SevenRetriesOf67MsOutlastATenthOfASecondAndNameALongerOutage) {
  const std::string yaml = on(leaf_spine(2, 1, 1), flow(0, 1, "10MB"));
  const double patience_us = 67'000 * (GetParam() == "tcp" ? 255 : 8);
  for (const std::string link : {"[host0, leaf0]", "[leaf0, spine0]", "[leaf1, host1]"}) {
    const auto outage = [&](const std::string& lasting) {
      return run(
          yaml, {"nic.timeout=67ms", "nic.retries=7",
                 fmt::format("faults=[{{kind: link-down, at: 50us, link: {}{}}}]", link, lasting)});
    };
    SCOPED_TRACE(link);
    EXPECT_TRUE(outage(", for: 100ms").completed);
    const Results cut_off = outage("");
    EXPECT_FALSE(cut_off.completed);
    EXPECT_NEAR(in_us(cut_off.simulated), patience_us, 2500);
    EXPECT_THAT(cut_off.jobs[0].stop.text(), HasSubstr("link " + link + " is down"));
    EXPECT_FALSE(cut_off.faults[0].recovery);
  }
}

INSTANTIATE_TEST_SUITE_P(Platforms, FieldCase, testing::ValuesIn(names_of(platforms())));

TEST(FieldCases, AFailureNamesTheOutageAmongOtherFaultsOrAfterItsEnd) {
  const auto reason = [](const std::string& faults) {
    return run(bare(star(6), flow(0, 1, "10MB")), {"faults=[" + faults + "]"}).jobs[0].stop.text();
  };
  const std::string outage = "{kind: link-down, link: [leaf0, host1], at: 50us";
  EXPECT_THAT(reason("{kind: host-slow, host: 0, factor: 0.9}, {kind: link-down, link: [leaf0, "
                     "host3]}, {kind: link-down, link: [leaf0, host4]}, {kind: link-down, link: "
                     "[leaf0, host5]}, " +
                     outage + "}"),
              HasSubstr("while link [leaf0, host1] is down"));
  // The last retry leaves at 29.7 s, and is given up at 30.06 s.
  EXPECT_THAT(reason(outage + ", for: 30s}"), HasSubstr("link [leaf0, host1] is down"));
}

TEST(FieldCases, AMessageThatEndsBetweenTwoAcksCompletesUnderEveryControl) {
  const Catalog catalog = builtin_catalog();
  for (const std::string transport : {"go-back-n", "ddp", "mrc", "tcp"}) {
    for (const Kind& cc : catalog.controls.kinds()) {
      for (const int senders : {1, 2}) {
        SCOPED_TRACE(fmt::format("{} {} from {}", transport, cc.name, senders));
        const Results results =
            run(bare(star(senders + 1), "{kind: incast, to: 0, size: 10000001}"),
                {"nic.ack_every=20", "nic.transport=" + transport, "nic.cc=" + cc.name});
        EXPECT_TRUE(results.completed) << results.jobs[0].stop.text();
        EXPECT_EQ(results.jobs[0].bytes, 10'000'001_B * senders);
        EXPECT_TRUE(senders > 1 || results.counters.timeouts == 0);
      }
    }
  }
}

TEST(FieldCases, ShortHeadroomDrawsAWarningWithASizeThatIsEnough) {
  // Three frames of 4,178 B, the pause frame, and 50 B/ns for twice 252.5 ns.
  const Bytes needed = 4178_B * 3 + 84_B + 25'252_B;
  const std::string incast = "{kind: incast, to: 0, size: 1MB}";
  for (const std::string key :
       {"flow_control.headroom={}", "classes.3.headroom={}",
        "overrides=[{{switches: leaf0, flow_control: {{headroom: {}}}}}]"}) {
    for (const std::string platform : {"roce-ecmp", "spectrum-x", "spectrum-x-flowlet"}) {
      for (const Bytes headroom : {0_B, 10_KB, needed + 1_B}) {
        const std::string set = "switch." + fmt::format(fmt::runtime(key), headroom.count());
        SCOPED_TRACE(fmt::format("{} {}", platform, set));
        const Scenario scenario =
            load(bare("{kind: star, hosts: 9, link: {length: 50m}}", incast, platform),
                 {set, "switch.buffer.size=200KB", "until=200us"});
        const Results results = simulate(scenario);
        EXPECT_EQ(results.counters.headroom_drops, results.counters.drops);
        if (headroom > needed) {
          EXPECT_THAT(scenario.warnings, testing::IsEmpty());
          EXPECT_GT(results.counters.pfc_pauses, 0);
          EXPECT_EQ(results.counters.drops, 0);
          continue;
        }
        EXPECT_THAT(scenario.warnings, testing::Contains(HasSubstr("needs " + to_text(needed))));
        EXPECT_GT(results.counters.drops, 0);
        EXPECT_THAT(summary_text(scenario, results), HasSubstr("headroom"));
      }
    }
  }
}

/// The headroom is one round trip's worth, so a pause that waited in the queue would come too late.
TEST(FieldCases, APauseOvertakesTheDataOnACongestedLink) {
  const std::string both_ways =
      "{kind: incast, hosts: 0-3, to: 4, size: 8MB}, {kind: incast, hosts: 4-7, to: 0, size: 8MB, "
      "priority: ";
  for (const std::string& topology : {star(8), leaf_spine(2, 1, 4, "uplink: {rate: 800G}")}) {
    for (const std::string priority : {"3", "6"}) {
      SCOPED_TRACE(fmt::format("{} priority {}", topology, priority));
      const Results results =
          run(bare(topology, both_ways + priority + "}"),
              {"nic.cc=none", "switch.buffer.size=4MB", "switch.classes.6.strict=true"});
      EXPECT_TRUE(results.completed);
      EXPECT_EQ(results.counters.drops, 0);
      EXPECT_TRUE(std::ranges::any_of(results.ports, [](const PortResult& port) {
        return port.counters.pfc_pauses > 0 && port.counters.peak_queue > 1_MB;
      }));
    }
  }
}

}  // namespace
}  // namespace weft
