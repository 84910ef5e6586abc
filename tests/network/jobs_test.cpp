#include <fstream>
#include <set>

#include "support.hpp"
#include "wire/plugin.hpp"

namespace weft {
namespace {

TEST(Collectives, ARingOfSinglePacketsTakesItsHops) {
  const JobResult job = run(bare(star(8), "{kind: allreduce, size: 32KiB}")).jobs[0];
  const Time hop = wire_time(4178_B, 400_Gbps) * 2 + 2_us;
  EXPECT_NEAR(in_us(job.time), in_us(hop * 14 + 2_us), 0.06);
  EXPECT_NEAR(job.ideal / job.time, 1, 0.002);
}

TEST(Collectives, SendTheBytesThatBusBandwidthCounts) {
  const std::vector<std::pair<std::string, double>> factors = {
      {"allreduce", 2 * 7.0 / 8},
      {"allreduce, algorithm: halving-doubling", 2 * 7.0 / 8},
      {"allreduce, algorithm: tree", 2 * 7.0 / 8},
      {"allgather", 7.0 / 8},
      {"reducescatter", 7.0 / 8},
      {"alltoall", 7.0 / 8}};
  for (const auto& [kind, factor] : factors) {
    const JobResult job =
        run(bare(star(8), "{size: 32MiB, kind: " + kind + "}"), {"nic.cc=none"}).jobs[0];
    EXPECT_EQ(job.bytes.real(), 8 * factor * (32_MiB).real()) << kind;
    EXPECT_NEAR(job.busbw_gbytes, factor * (32_MiB).real() / in_us(job.time) / 1e3, 1e-9) << kind;
    EXPECT_THAT(job.busbw_gbytes, between(kind.ends_with("tree") ? 35 : 46, 49.02)) << kind;
  }
  EXPECT_THAT(run(bare(star(8), "{kind: broadcast, size: 64MiB}")).jobs[0].busbw_gbytes,
              between(45, 49.02));
}

TEST(Collectives, GiveTheTrueResultOnAnyNumberOfRanks) {
  for (const std::string kind :
       {"allreduce", "allreduce, algorithm: tree", "allreduce, algorithm: halving-doubling",
        "allgather", "reducescatter", "alltoall", "broadcast, root: 1"}) {
    for (const int ranks : {2, 3, 6, 8, 11}) {
      for (const char* shape : {"size: 13", "size: 100003, channels: 3, qps: 2", "size: 7000001"}) {
        if (ranks > 3 && shape[6] == '7') continue;
        const Results results = run(
            bare(leaf_spine(4, 3, 3), fmt::format("{{hosts: 0-{}, iterations: 2, {}, kind: {}}}",
                                                  ranks - 1, shape, kind)),
            {"verify=true", "switch.routing=random", "nic.transport=ddp"});
        ASSERT_TRUE(results.completed && results.checked > 0_B) << kind << ranks << shape;
        ASSERT_EQ(results.corrupt, 0_B) << kind << ranks << shape;
      }
    }
  }
}

/// Sends its fourth packet to the address of the third.
class Misplacing final : public CongestionControl {
 public:
  using CongestionControl::CongestionControl;
  void on_send(Time /*now*/, Packet& packet, Extension* extension) override {
    if (packet.psn == 3 && packet.src == 0) extension->address.offset -= 4096_B;
  }
};

TEST(Integrity, OneMisplacedPacketShowsAsCorruptBytes) {
  Catalog catalog = builtin_catalog();
  catalog.controls.add({"misplacing", "", {}}, [](const Value&) {
    return CongestionScheme{
        .make = [](const PathFacts& path) { return std::make_unique<Misplacing>(path); }};
  });
  const Sets sets = {"verify=true", "nic.cc=misplacing", "nic.transport=ddp"};
  // Two packets' worth are wrong, less the 1 in 256 that are right by chance.
  EXPECT_NEAR(simulate(load(bare(star(2), flow(0, 1, "1MB")), sets, catalog)).corrupt.real(),
              8192 * 255.0 / 256, 30);
  EXPECT_NEAR(
      simulate(load(bare(star(4), "{kind: allreduce, size: 1MB}"), sets, catalog)).corrupt.real(),
      4 * 8192 * 255.0 / 256, 120);
}

TEST(Integrity, SurvivesDropsUnderBothTransports) {
  for (const std::string transport : {"go-back-n", "ddp"}) {
    const Results results =
        run(bare(star(5), "{kind: incast, to: 4, size: 1000001, iterations: 2}"),
            {"verify=true", "switch.flow_control=none", "switch.buffer.size=200KB",
             "nic.timeout=50us", "nic.retries=100", "nic.transport=" + transport});
    EXPECT_GT(results.counters.retransmits, 0);
    EXPECT_EQ(results.checked, 8'000'008_B);
    EXPECT_EQ(results.jobs[0].bytes, 8'000'008_B);
    EXPECT_EQ(results.corrupt, 0_B);
  }
}

TEST(Jobs, IterationsWaitForComputeAndTheBarrier) {
  const Time once = run(bare(star(2), flow(0, 1, "1MB"))).jobs[0].time;
  const JobResult job =
      run(bare(star(2), flow(0, 1, "1MB", "start: 1ms, iterations: 3, compute: 50us")),
          {"barrier=7us"})
          .jobs[0];
  EXPECT_THAT(job.iterations, testing::ElementsAre(once + 50_us, once + 57_us, once + 57_us));
  EXPECT_EQ(job.time, once * 3 + 164_us);
  EXPECT_EQ(job.flows.size(), 3U);
}

TEST(Jobs, AfterAndBackground) {
  const Results results = run(
      bare(star(4), flow(0, 1, "1MB", "name: a") + "," + flow(1, 0, "1MB", "name: b, after: a") +
                        "," + flow(2, 3, "1GB", "name: noise, background: true")));
  EXPECT_EQ(results.jobs[1].start, results.jobs[0].time + 1_us);
  EXPECT_EQ(results.simulated, results.jobs[1].start + results.jobs[1].time);
  EXPECT_TRUE(results.completed);
  EXPECT_FALSE(results.jobs[2].completed);
  EXPECT_NEAR(results.jobs[2].bytes / bytes_in(results.simulated, 392_Gbps), 1, 0.05);
}

TEST(Jobs, SpentRetriesFailAJobAndThoseAfterIt) {
  const Results results =
      run(bare("{kind: star, hosts: 2, link: {delay: 1ms}}",
               flow(0, 1, "1KB", "name: a") + "," + flow(0, 1, "1KB", "after: a")),
          {"nic.timeout=100us", "nic.retries=3"});
  EXPECT_EQ(results.simulated, 400_us);
  EXPECT_EQ(results.counters.retransmits, 3);
  EXPECT_THAT(results.jobs[0].stop.text(), HasSubstr("host0 gave up on host1"));
  EXPECT_THAT(results.jobs[1].stop.text(), HasSubstr("waits for job \"a\""));
}

TEST(Jobs, ASlowlyPacedSenderDoesNotTimeOut) {
  const Results results =
      run(bare(star(3), "{kind: incast, to: 2, size: 2MB}"),
          {"switch.ecn={min: 0, max: 0}", "nic.transport=ddp",
           "nic.cc={rpg_gd: 1, rpg_min_dec_fac: 0, clamp_tgt_rate: 1, "
           "rpg_time_reset: 300, rpg_byte_reset: 0, rpg_ai_rate: 5, rpg_hai_rate: 50}"});
  EXPECT_GT(results.jobs[0].time, 5_ms);
  EXPECT_EQ(results.counters.timeouts, 0);
}

TEST(Patterns, APermutationGivesEachHostOneSenderOtherThanItself) {
  std::set<HostId> receivers;
  const Results results = run(bare(star(40), "{kind: permutation, size: 1}"));
  for (const FlowResult& one : results.jobs[0].flows) {
    EXPECT_NE(one.record.src, one.record.dst);
    receivers.insert(one.record.dst);
  }
  EXPECT_EQ(receivers.size(), 40U);
}

TEST(Patterns, PoissonOffersItsLoad) {
  const JobResult job =
      run(bare(star(16), "{kind: poisson, load: 0.3, duration: 500us, size: 20KB}")).jobs[0];
  EXPECT_NEAR(job.bytes / (bytes_in(500_us, 400_Gbps) * 16), 0.3, 0.015);
}

TEST(Patterns, TriggersStartFlowsOneBarrierLater) {
  const std::string path = testing::TempDir() + "weft-triggers.cm";
  std::ofstream(path) << "Nodes 6\nConnections 5\nTriggers 2\n"
                         "0->1 start 0 size 1000 send_done_trigger 1\n"
                         "1->2 start 20 size 1000 send_done_trigger 1\n"
                         "2->3 trigger 1 size 1000 recv_done_trigger 2\n"
                         "3->4 trigger 2 size 1000 send_done_trigger 2\n"
                         "4->5 trigger 2 size 1000\n"
                         "trigger id 1 barrier count 2\ntrigger id 2 multishot\n";
  const JobResult job = run(bare(star(6), "{kind: trace, path: '" + path + "'}")).jobs[0];
  std::filesystem::remove(path);
  EXPECT_EQ(job.flows[2].record.start, job.flows[1].record.end + 1_us);
  EXPECT_EQ(job.flows[3].record.start,
            job.flows[2].record.start + Time(job.packet_latency.max()) + 1_us);
  EXPECT_EQ(job.flows[4].record.start, job.flows[3].record.end + 1_us);
  EXPECT_EQ(job.ideal, job.time);
}

TEST(Servers, NoFlowOfNvlsBeatsItsIdeal) {
  const Results results =
      run(bare("{kind: rail, gpu: gb200, gpus_per_server: 4, servers: 4, spines: 1, "
               "servers_per_leaf: 4}",
               "{kind: allreduce, size: 16KiB, algorithm: nvls}"),
          {"verify=true"});
  ASSERT_FALSE(results.jobs[0].flows.empty());
  for (const FlowResult& flow : results.jobs[0].flows) EXPECT_GE(flow.record.active, flow.ideal);
}

}  // namespace
}  // namespace weft
