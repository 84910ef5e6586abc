// The hosts, their ranks and the coordinator, on a network that has no packets.
#include <map>

#include "runtime/collect.hpp"
#include "runtime/coordinator.hpp"
#include "support.hpp"

namespace weft {
namespace {

/// Every message takes 10 us, and its acknowledgement 5 more.
class DelayNetwork {
 public:
  struct Posted {
    ConnectionId id;
    Bytes size;
    Time at;
  };

  explicit DelayNetwork(const std::string& yaml)
      : scenario(load(yaml)), stats(scenario.jobs.size()) {
    for (HostId id = 0; id < scenario.graph.hosts(); ++id) ports_.emplace_back(*this, id);
    for (std::size_t job = 0; job < scenario.jobs.size(); ++job) {
      const std::vector<HostId>& members = scenario.jobs[job].workload->hosts();
      for (std::size_t rank = 0; rank < members.size(); ++rank) {
        host(members[rank]).add_rank(static_cast<JobId>(job), scenario.jobs[job], rank);
      }
    }
  }

  Host& host(HostId id) { return ports_[id].host; }
  void at(Time time, std::function<void()> action) { agenda_.emplace(time, std::move(action)); }
  void run() {
    while (!agenda_.empty()) {
      auto next = agenda_.extract(agenda_.begin());
      now_ = next.key();
      next.mapped()();
      for (const Notice& notice : std::exchange(stats.notices, {})) coordinator.take(notice);
    }
  }
  std::vector<JobReadings> readings() {
    return read_jobs(scenario, now_, [this](HostId id) { return &host(id); });
  }

  Scenario scenario;
  HostStats stats;
  std::vector<Posted> posted;
  std::vector<std::pair<Time, CollectiveCall>> collectives;
  std::int64_t over_nvlink = 0;

 private:
  struct Port final : Endpoint {
    Port(DelayNetwork& owner, HostId id)
        : network(owner), host(id, owner.scenario.graph, *this, owner.stats) {}

    Time now() const override { return network.now_; }
    void set_alarm(Time time) override {
      alarm = time;
      if (time == kNever) return;
      network.at(time, [this] {
        if (alarm == now()) host.on_alarm();
      });
    }
    std::uint32_t connect(const ConnectionId& id, int /*priority*/) override {
      connections.emplace_back(id, ConnectionProgress{});
      return static_cast<std::uint32_t>(connections.size() - 1);
    }
    void post(std::uint32_t connection, Bytes size, std::vector<std::byte> payload) override {
      const ConnectionId id = connections[connection].first;
      network.posted.push_back({id, size, now()});
      network.at(now() + 10_us,
                 [this, id, payload] { network.host(id.dst).on_received(id, payload); });
      network.at(now() + 15_us, [this, connection] {
        ++connections[connection].second.messages_done;
        host.on_sent(connection);
      });
    }
    ConnectionProgress progress(std::uint32_t connection) const override {
      return connections[connection].second;
    }
    bool carry_collective(JobRank& /*rank*/, const CollectiveCall& call,
                          const Procedure& /*procedure*/) override {
      network.collectives.emplace_back(now(), call);
      return false;
    }
    void carry(HostId peer, PortId /*lane*/, Time time, NvlinkMessage message) override {
      if (message.kind == NvlinkMessage::Kind::data) ++network.over_nvlink;
      network.at(time, [this, peer, message] { network.host(peer).on_nvlink(message); });
    }

    DelayNetwork& network;
    Host host;
    Time alarm = kNever;
    std::vector<std::pair<ConnectionId, ConnectionProgress>> connections;
  };

  Time now_;
  std::deque<Port> ports_;
  std::multimap<Time, std::function<void()>> agenda_;

 public:
  Coordinator coordinator{scenario, [this](const Command& command) {
                            at(command.at, [this, command] { host(command.host).obey(command); });
                          }};
};

TEST(Runtime, AMessageIsSplitOverItsQueuePairsAndArrivesWhole) {
  DelayNetwork network(bare(star(2), flow(0, 1, "1001", "qps: 4")) + "verify: true");
  network.run();
  std::vector<std::int64_t> sizes;
  for (const auto& part : network.posted) sizes.push_back(part.size.count());
  EXPECT_THAT(sizes, testing::ElementsAre(250, 250, 250, 251));
  EXPECT_EQ(network.stats.jobs[0].checked, 1001_B);
  EXPECT_EQ(network.stats.jobs[0].corrupt, 0_B);
  const FlowRecord record = network.readings()[0].flows.at(0);
  EXPECT_EQ(record.end - record.start, 15_us);
}

TEST(Runtime, ARingTakesOneDelayForEachStep) {
  DelayNetwork network(bare(star(4), "{kind: allreduce, size: 4KB}") + "verify: true");
  network.run();
  EXPECT_EQ(network.coordinator.end(), 10_us * 6 + 5_us);
  EXPECT_EQ(network.posted.size(), 4U * 6);
  EXPECT_EQ(network.stats.jobs[0].checked, 4_KB * 4);
  EXPECT_EQ(network.stats.jobs[0].corrupt, 0_B);
}

TEST(Runtime, TheNetworkHearsOfEachCollectiveBeforeItsMessages) {
  DelayNetwork network(bare(star(2), "{kind: allgather, size: 4KB, iterations: 2, compute: 7us}"));
  network.run();
  ASSERT_EQ(network.collectives.size(), 4U);
  const auto& [first_at, first] = network.collectives.front();
  EXPECT_EQ(first_at, 7_us);
  EXPECT_EQ(network.posted.front().at, 7_us);
  EXPECT_EQ(first.operation, Operation::all_gather);
  EXPECT_EQ(first.size, 4_KB);
  EXPECT_EQ(network.collectives.back().first, 7_us + 15_us + 7_us);
  EXPECT_EQ(network.collectives.back().second.sequence, 1);
}

TEST(Runtime, ASlowHostStretchesOnlyWhatIsLeftOfItsComputing) {
  DelayNetwork network(bare(star(2), flow(0, 1, "1", "compute: 100us")));
  network.at(40_us, [&network] { network.host(0).set_speed(40_us, 0.5); });
  network.run();
  EXPECT_EQ(network.posted.at(0).at, 40_us + 60_us * 2);
  EXPECT_EQ(network.readings()[0].ranks[0].record.held_back, 60_us);
}

TEST(Runtime, NeighboursInAServerUseNvlinkAndNoConnection) {
  DelayNetwork network(bare(
      "{kind: rail, servers: 2, gpus_per_server: 2, spines: 1, nvlink: {rate: 800G, delay: 1us}}",
      flow(0, 1, "1MB")));
  network.run();
  EXPECT_THAT(network.posted, testing::IsEmpty());
  EXPECT_EQ(network.over_nvlink, 1);
  EXPECT_EQ(network.coordinator.end(), 1_us + wire_time(1_MB, 800_Gbps) + 1_us);
}

TEST(Runtime, AJobStartsOneBarrierAfterTheOneThatItWaitsFor) {
  DelayNetwork network(
      bare(star(2), flow(0, 1, "1", "name: a") + ", " + flow(1, 0, "1", "name: b, after: a")) +
      "barrier: 3us");
  network.run();
  EXPECT_EQ(network.coordinator.progress(1).start, 15_us + 3_us);
}

TEST(Runtime, AFailureStopsItsJobAndThoseThatWaitForIt) {
  DelayNetwork network(
      bare(star(2), flow(0, 1, "1", "name: a") + ", " + flow(1, 0, "1", "name: b, after: a")));
  network.at(2_us, [&network] { network.host(0).on_failure({0, 1, 0, 0}, "it is tired"); });
  network.run();
  const Stop& first = network.coordinator.progress(0).failure;
  EXPECT_EQ(first.cause, Stop::Cause::gave_up);
  EXPECT_EQ(first.text(), "host0 gave up on host1: it is tired");
  EXPECT_EQ(network.coordinator.progress(1).failure.cause, Stop::Cause::predecessor);
}

}  // namespace
}  // namespace weft
