#include "import/htsim_topology.hpp"
#include "import/ns3.hpp"
#include "support.hpp"
#include "workload/traces/size_cdf.hpp"
#include "workload/traces/traffic_file.hpp"

namespace weft {
namespace {

SourceFile source(const std::string& text) { return {"in", text}; }

TEST(HtsimTraffic, ReadsAttributesInAnyOrder) {
  const Traffic traffic =
      read_htsim_traffic(source("A title\nNodes 4\nConnections 3\nTriggers 1\n"
                                "trigger id 7 barrier count 2\n"
                                "0->1 id 1 start 12 size 100 send_done_trigger 7\n\n"
                                "2 -> 3\tSIZE 2e3  start 0.5 recv_done_trigger 7  # a comment\n"
                                "3->0 id 3 trigger 7 size 5"))
          .traffic;
  ASSERT_EQ(traffic.flows.size(), 3U);
  EXPECT_EQ(traffic.flows[0].start, 12_us);
  EXPECT_EQ(traffic.flows[1].start, 500_ns);
  EXPECT_EQ(traffic.flows[1].size, 2000_B);
  EXPECT_EQ(traffic.flows[1].dst, 3U);
  EXPECT_EQ(traffic.triggers.at(traffic.flows[2].waits_for).count, 2U);
}

TEST(HtsimTraffic, NamesWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"", "in:2: the header declares 1 connections, but the file has 0"},
      {"0->4 start 0 size 1", "in:3: the receiver is 4"},
      {"0->1 start 0", "no size"},
      {"0->1 start 0 sise 1", "did you mean \"size\""},
      {"0->1 trigger 3 size 1", "trigger 3 is not defined"},
      {"0->1 trigger 3 size 1\ntrigger id 3 oneshot", "in:3: this flow's trigger never fires"},
  };
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(
        refusal_of([&] { read_htsim_traffic(source("Nodes 4\nConnections 1\n" + mistake.first)); }),
        HasSubstr(mistake.second));
  }
}

TEST(HtsimTopology, DerivesSwitchCountsAndBundles) {
  Draft draft;
  import_htsim_topology(
      source("Nodes 24\nTiers 3\nPodsize 8\n"
             "Tier 0\nDownlink_speed_Gbps 200\nRadix_Down 4\nRadix_Up 2\nOversubscribed "
             "2\nDownlink_Latency_ns 500\n"
             "tier 1\ndownlink_speed_gbps 200\nRadix_Down 2\nRadix_Up 4\nDownlink_Latency_ns 1000\n"
             "Tier 2\nDownlink_speed_Gbps 100\nRadix_Down 6\nBundle 2\nDownlink_Latency_ns "
             "2000\nSwitch_Latency_ns 50\n"),
      draft);
  const Scenario scenario = load(draft.text());
  EXPECT_EQ(scenario.graph.switches(), 6U + 6U + 4U);
  EXPECT_EQ(scenario.graph.links().size(), 24U + 12U + 24U);
  EXPECT_EQ(scenario.graph.links().back().cable.rate, 100_Gbps);
  EXPECT_EQ(scenario.switches[15].latency, 50_ns);
  EXPECT_EQ(scenario.switches[0].latency, 0_ns);
}

TEST(Ns3, RatesMayBeBytesOrBinary) {
  EXPECT_EQ(parse_ns3_rate("100Gbps"), 100_Gbps);
  EXPECT_EQ(parse_ns3_rate("5GB/s"), 40_Gbps);
  EXPECT_EQ(parse_ns3_rate("1MiB/s"), Rate(8 << 20));
  EXPECT_EQ(parse_ns3_rate("25000000000"), 25_Gbps);
}

TEST(Ns3, ReadsOnlyTheDeclaredRows) {
  const TrafficFile flows =
      read_ns3_flows(source("1\n1 0 3 100 5000 2.000001\n2 0 3 100 1 0\nsome prose"));
  ASSERT_EQ(flows.traffic.flows.size(), 1U);
  EXPECT_EQ(flows.traffic.flows[0].start, 2_s + 1_us);
  EXPECT_THAT(flows.ignored, testing::ElementsAre(HasSubstr("in:3")));
  EXPECT_THAT(refusal_of([] { read_ns3_flows(source("2\n1 0 3 100 5000 0\n")); }),
              HasSubstr("declares 2 flows, but has 1"));
  EXPECT_THAT(refusal_of([] {
                read_ns3_topology(source("3 1 2\n2\n0 2 100Gbps 1us\n1 2 100Gbps 1us 0\n"));
              }),
              HasSubstr("in:3: a row has"));
}

TEST(Ns3, ConfigurationBecomesDcqcnAndEcnByPortRate) {
  const Ns3Topology topology = read_ns3_topology(
      source("4 2 3\n0 1\n2 0 100Gbps 0.001ms 0\n3 1 100Gbps 1000ns 0\n0 1 400Gbps 1e-6 0\n"));
  EXPECT_THAT(topology.host_ids(), testing::ElementsAre(2, 3));
  Draft draft;
  import_ns3_topology(topology, draft);
  import_ns3_config(source("CC_MODE 1\nEWMA_GAIN 0.00390625\nBUFFER_SIZE 1\n# RP_TIMER "
                           "900\nRATE_AI 1Mb/s\nRATE_AI 50Mb/s\n"
                           "KMIN_MAP 2 100000000000 400 400000000000 1600\nKMAX_MAP 2 100000000000 "
                           "1600 400000000000 6400\n"
                           "PMAX_MAP 2 100000000000 0.2 400000000000 0.2\n"),
                    topology, draft);
  const Scenario scenario = load(draft.text());
  const Value& cc = scenario.settings["nic"]["cc"];
  EXPECT_EQ(cc["dce_tcp_g"].number(), 1020);
  EXPECT_EQ(cc["rpg_ai_rate"].rate(), 50_Mbps);
  EXPECT_EQ(cc["rpg_time_reset"].time(), 900_us);
  EXPECT_EQ(scenario.switches[0].classes[3].ecn.at(100_Gbps).min, 400_KB);
  EXPECT_EQ(scenario.switches[0].classes[3].ecn.at(400_Gbps).max, 6400_KB);
  EXPECT_EQ(scenario.switches[0].pool, 1_MiB - 37'500_B - 150'000_B - 8192_B);
}

TEST(Ns3, LineBreaksInAConfigurationMeanNothing) {
  const Ns3Topology topology =
      read_ns3_topology(source("3 1 2\n2\n0 2 100Gbps 1us 0.05\n1 2 100Gbps 1us 0\n"));
  Draft draft;
  import_ns3_topology(topology, draft);
  import_ns3_config(source("PACKET_PAYLOAD_SIZE\n500 CC_MODE=7 LINK_DOWN 30 1 2"), topology, draft);
  const Scenario scenario = load(draft.text());
  EXPECT_EQ(scenario.nics[0].framing.frame(), 556_B);
  EXPECT_EQ(scenario.nics[0].control_name, "timely");
  EXPECT_EQ(scenario.faults.at(0).loss, 0.05);
  EXPECT_EQ(scenario.faults.at(1).at, 2_s + 30_us);
  EXPECT_THAT(
      refusal_of([&] { import_ns3_config(source("CC_MODE 1\nEWMA_GAIN 2"), topology, draft); }),
      HasSubstr("in:2: EWMA_GAIN"));
}

TEST(SizeCdf, EndsAtOneOrAHundred) {
  EXPECT_EQ(read_size_cdf(source("0 0\n1000 50\n3000 100\n"), {}).mean(), 1250);
  EXPECT_EQ(read_size_cdf(source("bytes,cdf\n0,0\n1000,0.5\n3000,1\n"), {}).mean(), 1250);
  EXPECT_EQ(read_size_cdf(source("2 1 0\n2 1 0.5\n4 1 1\n"), 1000_B).mean(), 2500);
  EXPECT_THAT(refusal_of([] { read_size_cdf(source("2 1 0\n4 1 1\n"), {}); }),
              HasSubstr("sizes_unit"));
  EXPECT_THAT(refusal_of([] { read_size_cdf(source("0 0\n10 90\n"), {}); }),
              HasSubstr("end at 90"));
  EXPECT_THAT(refusal_of([] { read_size_cdf(source("0 0\n10 0,5,1\n20 1\n"), {}); }),
              HasSubstr("comma"));
}

}  // namespace
}  // namespace weft
