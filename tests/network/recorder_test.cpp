#include <numeric>

#include "report/json.hpp"
#include "support.hpp"

namespace weft {
namespace {

std::int64_t sum_at_end(const Telemetry& telemetry, Metric metric) {
  std::int64_t sum = 0;
  for (const PortIndex port : telemetry[metric].ports()) sum += telemetry[metric].of(port).back();
  return sum;
}

TEST(Recorder, AgreesWithTheResultsAndChangesNone) {
  const Scenario scenario = load(bare(leaf_spine(2, 2, 4), "{kind: incast, to: 7, size: 5MB}"),
                                 {"switch.buffer.size=2MB", "nic.timeout=200us",
                                  "faults=[{kind: ber, link: [leaf0, spine0], ber: 1.3e-3}, {kind: "
                                  "loss, link: [leaf0, spine1], probability: 1%}]"});
  const Results results = simulate(scenario, {.telemetry = true});
  EXPECT_EQ(results_json(scenario, results), results_json(scenario, simulate(scenario)));
  const Telemetry& telemetry = *results.telemetry;
  const auto sum = [&](Metric metric) { return sum_at_end(telemetry, metric); };
  EXPECT_EQ(sum(Metric::retransmits), results.counters.retransmits);
  EXPECT_EQ(sum(Metric::ecn_marked), results.counters.ecn_marks);
  EXPECT_EQ(sum(Metric::tx_pause), results.counters.pfc_pauses);
  EXPECT_EQ(sum(Metric::fec_uncorrectable), results.counters.fec_uncorrectable);
  EXPECT_EQ(sum(Metric::crc_errors), results.faults[0].lost_packets);
  EXPECT_EQ(sum(Metric::tx_packets) - sum(Metric::rx_packets), results.counters.drops);
  EXPECT_EQ(sum(Metric::tx_discards) + sum(Metric::rx_discards), 0);
  std::int64_t watermark = 0;
  for (const PortIndex port : telemetry[Metric::queue_watermark].ports()) {
    watermark = std::max(watermark, std::ranges::max(telemetry[Metric::queue_watermark].of(port)));
  }
  EXPECT_EQ(watermark, results.counters.peak_queue.count());
}

TEST(Recorder, StaysBoundedHoweverLongTheRun) {
  const Results results =
      run(bare(star(4), "{kind: allreduce, size: 4KB, iterations: 12000, compute: 10ms}"),
          {"telemetry={interval: 1us, samples: 50}"}, {.telemetry = true});
  const Telemetry& telemetry = *results.telemetry;
  EXPECT_THAT(telemetry.times.size(), between(25, 50));
  EXPECT_EQ(telemetry.times[2], telemetry.times[1] * 2);
  EXPECT_GT(telemetry.times.back(), 120_s);
  EXPECT_EQ(telemetry.collectives.size(), 4 * 12000 / 4);
  EXPECT_EQ(telemetry.collectives.back().sequence, 11996);
  // A healthy optic, at a BER of 1e-8 over 544 symbols for every 512 of data.
  EXPECT_NEAR(static_cast<double>(sum_at_end(telemetry, Metric::fec_corrected_bits)) /
                  (8 * 425e9 * (telemetry.times.back() / 1_s)),
              1e-8, 1e-10);
}

TEST(Recorder, LogsLinksSessionsAndMaintenance) {
  const Results results = run(bare(leaf_spine(2, 3, 1), flow(0, 1, "10MB"), "spectrum-x"),
                              {"switch.convergence=10us", "telemetry.interval=10us",
                               "faults=[{kind: link-down, link: [leaf0, spine0], at: 15us, for: "
                               "20us}, {kind: maintenance, switch: spine1, at: 50us}]"},
                              {.telemetry = true});
  const Telemetry& telemetry = *results.telemetry;
  std::vector<Event::What> at_leaf;
  for (const Event& event : telemetry.events) {
    if (telemetry.devices[event.device].name == "leaf0") at_leaf.push_back(event.what);
  }
  using enum Event::What;
  EXPECT_THAT(at_leaf, testing::ElementsAre(link_down, bgp_down, link_up, bgp_up));
  EXPECT_EQ(telemetry.events.back().what, maintenance_begins);
  const std::span<const std::int64_t> up = telemetry[Metric::link_up].of(*telemetry.events[0].port);
  EXPECT_THAT(std::vector(up.begin(), up.begin() + 5), testing::ElementsAre(1, 1, 0, 0, 1));
}

TEST(Probes, RecordEveryChangeAndDisturbNothing) {
  const std::string yaml = bare(star(3), "{kind: incast, to: 2, size: 2MB}");
  const Results plain = run(yaml, {"nic.cc=dctcp"});
  const Results results =
      run(yaml, {"nic.cc=dctcp", "probes=[{queue: [leaf0, host2]}, {flow: [0, 2]}]"});
  EXPECT_EQ(results.jobs[0].time, plain.jobs[0].time);
  std::map<std::string, std::vector<double>> values;
  for (const ProbeSeries& series : results.probes) {
    for (const ProbeSeries::Point& point : series.points) {
      values[series.quantity].push_back(point.value);
    }
  }
  // The peak lasts no time where a packet leaves as another arrives.
  EXPECT_NEAR(std::ranges::max(values["queue_bytes"]), plain.counters.peak_queue.real(), 4178);
  EXPECT_EQ(values["queue_bytes"].back(), 0);
  EXPECT_THAT(std::ranges::min(values["rtt_us"]), between(4, 6));
  EXPECT_GT(values["window_bytes"].size(), 1);
  EXPECT_THAT(refusal(yaml, {"probes=[{flow: [2, 0]}]"}), HasSubstr("sends nothing"));
  EXPECT_THAT(refusal(yaml, {"probes=[{queue: [host0, leaf0]}]"}),
              HasSubstr("name the switch first"));
}

TEST(Results, GiveSlowdownsByFlowSize) {
  const Results results = run(bare(star(3),
                                   "{kind: flows, flows: [{src: 0, dst: 2, size: 5MB}, {src: 1, "
                                   "dst: 2, size: 5MB}, {src: 2, dst: 0, size: 1KB}]}"),
                              {"nic.cc=none"});
  const std::vector<SizeClass>& classes = results.jobs[0].by_size;
  ASSERT_EQ(classes.size(), 2);
  EXPECT_EQ(classes[0].up_to, 1_KB);
  EXPECT_NEAR(classes[0].slowdown.p99, 1, 0.05);
  EXPECT_EQ(classes[1].flows, 2);
  EXPECT_NEAR(classes[1].slowdown.p50, 1.96, 0.03);
}

}  // namespace
}  // namespace weft
