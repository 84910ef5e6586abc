// Schedules, bounds, matching and training's tasks, with no network under them.
#include <fmt/ranges.h>

#include <deque>
#include <numeric>

#include "support.hpp"
#include "workload/tasks/matching.hpp"
#include "workload/tasks/task_job.hpp"

namespace weft {
namespace {

constexpr Servers kPairsOfGpus{2, 2, 1, 800_Gbps, 1_us};

/// A byte takes 1 ns and has no header. A message's way takes 10 us, and its acknowledgement's 5.
class UniformNetwork final : public IdealNetwork {
 public:
  Time one_way(HostId /*from*/, HostId /*to*/, Bytes size) const override {
    return 10_us + 1_ns * size.count();
  }
  Time reply(HostId /*from*/, HostId /*to*/) const override { return 5_us; }
  Bytes framed(Bytes size) const override { return size; }
  Rate rate(HostId /*host*/) const override { return 8_Gbps; }
  Time overlap(HostId /*host*/) const override { return {}; }
  bool confirms_arrival() const override { return true; }
  bool over_nvlink(HostId from, HostId to) const override { return from == to; }
  Time nvlink_occupancy(Bytes /*size*/) const override { return {}; }
};

/// Runs a job's programs, and delivers each message in its turn.
class Loopback {
 public:
  explicit Loopback(const Workload& job, std::int64_t iterations = 1) {
    for (HostId host = 0; host < job.hosts().size(); ++host) {
      ranks_.emplace_back(*this, host, job.program(host), iterations);
    }
    for (Context& rank : ranks_) rank.program->begin(rank);
    for (; !agenda_.empty(); agenda_.pop_front()) agenda_.front()();
  }

  std::map<std::pair<HostId, HostId>, Bytes> sent;
  std::int64_t iterations_finished = 0;
  Bytes checked;
  Bytes corrupt;

 private:
  struct Context final : RankContext {
    Context(Loopback& owner, HostId id, std::unique_ptr<Program> own, std::int64_t iterations)
        : loop(owner), host(id), program(std::move(own)), left(iterations) {}

    Time now() const override { return time; }
    void send(Send message) override {
      loop.sent[{host, message.to}] += message.size;
      loop.agenda_.emplace_back([this, message] {
        Context& peer = loop.ranks_[message.to];
        peer.program->on_received(peer, host, message.stream, message.payload);
        program->on_sent(*this, message.token);
      });
    }
    void hand_over(Send message, const Handover& /*how*/) override { send(std::move(message)); }
    void wake_at(Time at) override {
      time = at;
      loop.agenda_.emplace_back([this] { program->on_wake(*this); });
    }
    void compute(Time /*duration*/, std::uint32_t token) override {
      loop.agenda_.emplace_back([this, token] { program->on_computed(*this, token); });
    }
    bool begin_collective(const CollectiveCall& /*call*/, const Procedure& /*procedure*/) override {
      return false;
    }
    void finish_collective(const CollectiveCall& /*call*/) override {}
    void deliver(std::vector<std::byte> /*bytes*/) override {}
    bool finish_iteration() override {
      ++loop.iterations_finished;
      return --left > 0;
    }
    void fire_trigger(std::uint32_t /*trigger*/) override {}
    void count_checked(Bytes all, Bytes wrong) override {
      loop.checked += all;
      loop.corrupt += wrong;
    }

    Loopback& loop;
    HostId host;
    std::unique_ptr<Program> program;
    std::int64_t left;
    Time time;
  };

  std::deque<Context> ranks_;
  std::deque<std::function<void()>> agenda_;
};

TaskJob job_of(TaskPlan plan, const CollectiveSettings& settings, std::int64_t iterations = 1) {
  std::vector<HostId> hosts(plan.ranks());
  std::iota(hosts.begin(), hosts.end(), 0);
  return {std::move(plan), hosts, settings, {iterations, {}, {}, true, Seed(1)}};
}

/// Each rank's tasks follow one another.
TaskPlan plan_of(const std::vector<std::vector<Task>>& ranks) {
  const auto count = static_cast<Rank>(ranks.size());
  TaskPlan plan{{}, {}, {GroupFamily::strided("all", count, count, 1)}};
  for (const std::vector<Task>& tasks : ranks) {
    TaskGraph& graph = plan.graphs.emplace_back();
    std::optional<TaskId> last;
    for (const Task& task : tasks) last = graph.add_after(last, task);
  }
  match_tasks(plan, {[](Rank, TaskId task) {
                       return TaskName{Where("trace"), fmt::format("t{}", task)};
                     },
                     [](std::uint32_t tag) { return tag; }});
  return plan;
}

TaskPlan plan_of(const CollectiveSpec& spec) {
  return plan_of({spec.ranks, {Task::collective(spec.operation, 0, spec.size, spec.root)}});
}

CollectiveSettings off_servers(Algorithm algorithm = Algorithm::ring) {
  return {{}, 8_Gbps, false, algorithm};
}

double ideal_us_of(const CollectiveSpec& spec, Algorithm algorithm = Algorithm::ring,
                   std::int64_t iterations = 1) {
  return in_us(job_of(plan_of(spec), off_servers(algorithm), iterations)
                   .ideal(UniformNetwork(), iterations));
}

void check_schedule(const CollectiveSpec& spec, const CollectiveSettings& settings) {
  SCOPED_TRACE(fmt::format("{} of {} B on {} ranks, algorithm {}, {} channels, {} GPUs a server",
                           nccl_name(spec.operation), spec.size.count(), spec.ranks,
                           static_cast<int>(*settings.algorithm), *settings.channels,
                           settings.servers.gpus));
  const TaskJob job = job_of(plan_of(spec), settings);
  Loopback run(job);
  EXPECT_EQ(run.iterations_finished, spec.ranks);
  EXPECT_GT(run.checked, 0_B);
  EXPECT_EQ(run.corrupt, 0_B);
  // The closed form never exceeds what is sent, and lacks at most 2 B of each message.
  const Schedule& schedule = job.procedure(0, job.plan().graph(0).tasks()[0])->schedule();
  std::int64_t messages = 0;
  for (Rank rank = 0; rank < spec.ranks; ++rank) {
    for (const ConnectionTraffic& traffic : schedule.connections(rank)) {
      for (const auto& [size, count] : traffic.messages()) {
        run.sent[{rank, traffic.peer}] -= size * count;
        messages += count;
      }
    }
  }
  Bytes lacking;
  for (const auto& pair : run.sent) {
    EXPECT_GE(pair.second, 0_B);
    lacking += pair.second;
  }
  EXPECT_LE(lacking, 2_B * messages);
}

TEST(Schedules, EachDeliversTheTrueResultWithTheBytesOfItsClosedForm) {
  for (std::size_t index = 0; index < kNcclNames.size() + 2; ++index) {
    const bool is_extra = index >= kNcclNames.size();  // all-reduce's other two algorithms
    const auto operation = static_cast<Operation>(is_extra ? 0 : index);
    const auto algorithm = static_cast<Algorithm>(is_extra ? index - kNcclNames.size() + 1 : 0);
    for (const Servers& servers : {Servers{}, kPairsOfGpus}) {
      for (const std::uint32_t channels : {1U, 3U}) {
        CollectiveSettings settings{servers, 8_Gbps, false, algorithm, channels};
        settings.rotation = has_servers(servers) ? channels : 1;
        for (const Rank ranks : {2U, 5U, 8U}) {
          for (const Bytes size : {2_B, 1001_B, 100'003_B}) {
            check_schedule({operation, ranks, size, 1}, settings);
          }
        }
      }
    }
  }
}

TEST(Schedules, LongPiecesAreCutIntoChunks) {
  for (const Servers& servers : {Servers{}, kPairsOfGpus}) {
    check_schedule({Operation::all_reduce, 3, 7_MB}, {servers, 8_Gbps, false, Algorithm::ring, 1});
    check_schedule({Operation::all_reduce, 3, 3_MB}, {servers, 8_Gbps, false, Algorithm::tree, 1});
    check_schedule({Operation::broadcast, 3, 2_MB}, {servers, 8_Gbps, false, Algorithm::ring, 1});
  }
}

TEST(Schedules, ARankSendsTheSizeTimesTheBusFactor) {
  for (const auto& [operation, expected] :
       {std::pair(Operation::all_reduce, 6_KB), std::pair(Operation::all_gather, 3_KB),
        std::pair(Operation::reduce_scatter, 3_KB), std::pair(Operation::all_to_all, 3_KB),
        std::pair(Operation::broadcast, 4_KB), std::pair(Operation::send_receive, 4_KB)}) {
    const CollectiveSpec spec{operation, 4, 4_KB};
    Bytes sent;
    for (const auto& [pair, bytes] : Loopback(job_of(plan_of(spec), off_servers())).sent) {
      if (pair.first == 0) sent += bytes;
    }
    EXPECT_EQ(sent, expected) << nccl_name(operation);
    EXPECT_EQ(spec.size.scaled(spec.bus_factor()), expected) << nccl_name(operation);
  }
}

TEST(Programs, GoOnForAsLongAsTheirHostSays) {
  const TaskJob job = job_of(plan_of({Operation::all_reduce, 4, 4_KB}), off_servers(), 5);
  EXPECT_EQ(Loopback(job, 2).iterations_finished, 4 * 2);
  EXPECT_EQ(Loopback(job, 7).iterations_finished, 4 * 7);
}

TEST(Bounds, SmallCollectivesTakeTheirLongestChainOfMessages) {
  EXPECT_EQ(ideal_us_of({Operation::all_reduce, 8, 8_KB}), 14 * (10 + 1) + 5);
  EXPECT_EQ(ideal_us_of({Operation::all_gather, 8, 8_KB}), 7 * (10 + 1) + 5);
  EXPECT_EQ(ideal_us_of({Operation::broadcast, 8, 8_KB, 3}), 7 * (10 + 8) + 5);
  EXPECT_EQ(ideal_us_of({Operation::reduce, 8, 8_KB, 3}), 7 * (10 + 8) + 5);
  // Three levels up and down, with half of the data in each tree.
  EXPECT_EQ(ideal_us_of({Operation::all_reduce, 8, 8_KB}, Algorithm::tree), 6 * (10 + 4) + 5);
  EXPECT_EQ(ideal_us_of({Operation::all_reduce, 8, 8_KB}, Algorithm::halving_doubling),
            6 * 10 + 2 * (4 + 2 + 1) + 5);
}

TEST(Bounds, LargeCollectivesTakeTheTimeOfTheirBusiestLink) {
  EXPECT_NEAR(ideal_us_of({Operation::all_reduce, 8, 800_MB}), 1'400'000 + 15, 1e-3);
  EXPECT_NEAR(ideal_us_of({Operation::all_to_all, 8, 8_MB}), 7000 + 15, 1e-3);
  EXPECT_NEAR(ideal_us_of({Operation::scatter, 8, 8_MB}), 7000 + 15, 1e-3);
  EXPECT_NEAR(ideal_us_of({Operation::gather, 8, 8_MB}), 7000 + 10, 1e-3);
  // The first chunk fills the chain, and the last link carries them all.
  EXPECT_NEAR(ideal_us_of({Operation::broadcast, 4, 8_MB}), 2 * (10 + 524.288) + 8000 + 15, 1e-3);
}

TEST(Bounds, IterationsPastTheDryRunCountInFull) {
  EXPECT_EQ(ideal_us_of({Operation::all_reduce, 8, 8_KB}, Algorithm::ring, 1'000'003),
            1'000'003.0 * (14 * 11 + 5));
}

TEST(Bounds, AnAllReduceWaitsForItsLastRank) {
  const Task sum = Task::collective(Operation::all_reduce, 0, 4_KB);
  const Task work = Task::computation(1_ms);
  const TaskJob job = job_of(plan_of({{work, sum}, {sum, work}, {sum}, {sum}}), off_servers());
  EXPECT_THAT(in_us(job.ideal(UniformNetwork(), job.repetition().iterations)),
              between(2000, 2000 + 6 * 11 + 5));
  EXPECT_EQ(time_without_network(job, 1), 1_ms);
}

TEST(Bounds, ABroadcastsRootWaitsForNobody) {
  const Task copy = Task::collective(Operation::broadcast, 0, 1_KB);
  const Task work = Task::computation(1_ms);
  const TaskJob job = job_of(plan_of({{copy, work}, {work, copy}}), off_servers());
  EXPECT_EQ(job.ideal(UniformNetwork(), job.repetition().iterations), 16_us + 1_ms);
}

TEST(Matching, AReceiveFromAnyRankTakesTheFirstMessage) {
  const Task any = Task::message(Task::Kind::receive, Task::kAny, Task::kAny, 1_B);
  const TaskPlan plan =
      plan_of({{any, any},
               {Task::computation(1_ms), Task::message(Task::Kind::send, 2, 7, 1_B)},
               {Task::message(Task::Kind::send, 1, 9, 1_B)}});
  const std::span<const Task> receives = plan.graph(0).tasks();
  EXPECT_EQ(std::pair(receives[0].peer, receives[0].line), std::pair(2U, 9U));
  EXPECT_EQ(std::pair(receives[1].peer, receives[1].line), std::pair(1U, 7U));
}

TEST(Matching, ATraceThatCannotFinishIsToldWhoWaitsForWhat) {
  const auto refusal_for = [](const std::vector<std::vector<Task>>& ranks) {
    return refusal_of([&ranks] { plan_of(ranks); });
  };
  const Task receive = Task::message(Task::Kind::receive, 1, 3, 1_B);
  const Task send = Task::message(Task::Kind::send, 1, 3, 1_B);
  const Task sum = Task::collective(Operation::all_reduce, 0, 1_KB);
  EXPECT_THAT(refusal_for({{receive}, {}}),
              HasSubstr("rank 0 waits at t0 to recv from rank 1 with tag 3, but rank 1 ends"));
  EXPECT_THAT(refusal_for({{receive, send}, {receive, send}}),
              HasSubstr("with tag 3, while rank 1 waits at t0 to recv from rank 0"));
  EXPECT_THAT(refusal_for({{sum, send}, {receive, sum}}),
              HasSubstr("for rank 1 to join the AllReduce"));
  EXPECT_THAT(refusal_for({{sum, sum}, {sum}}), HasSubstr("rank 1 never joins collective 2"));
  EXPECT_THAT(refusal_for({{sum}, {Task::collective(Operation::all_gather, 0, 1_KB)}}),
              HasSubstr("it calls AllGather in its place"));
}

/// The messages and collectives of one of a training job's ranks.
std::string communication_of(const std::string& keys, int hosts, Rank rank) {
  const Scenario scenario = load(bare(star(hosts), fmt::format("{{kind: training, {}}}", keys)));
  const TaskPlan& plan = dynamic_cast<const TaskJob&>(*scenario.jobs[0].workload).plan();
  std::vector<std::string> words;
  for (const Task& task : plan.graph(rank).tasks()) {
    if (task.kind == Task::Kind::collective) {
      words.push_back(fmt::format("{}({})", nccl_name(task.operation), task.size.count()));
    } else if (task.kind != Task::Kind::compute) {
      words.push_back(fmt::format("{}{}", task.kind == Task::Kind::send ? "to" : "from",
                                  plan.peer_of(rank, task)));
    }
  }
  return fmt::format("{}", fmt::join(words, " "));
}

TEST(TrainingTasks, StagesAlternateForwardAndBackwardPassesAfterTheirWarmUp) {
  const std::string keys = "pp: 3, layers: 1, microbatches: 3";
  EXPECT_EQ(communication_of(keys, 3, 0), "to1 to1 to1 from1 from1 from1");
  EXPECT_EQ(communication_of(keys, 3, 1),
            "from0 to2 from0 to2 from2 to0 from0 to2 from2 to0 from2 to0");
  EXPECT_EQ(communication_of(keys, 3, 2), "from1 to1 from1 to1 from1 to1");
}

TEST(TrainingTasks, EachKindOfParallelismAddsItsCollectives) {
  EXPECT_EQ(communication_of("tp: 2, layers: 1, tp_size: 8", 2, 0),
            "AllReduce(8) AllReduce(8) AllReduce(8) AllReduce(8)");
  EXPECT_EQ(communication_of("layers: 2, dp_size: 8", 2, 0), "AllReduce(4) AllReduce(4)");
  EXPECT_EQ(communication_of("dp_size: 8, overlap: false, sharded: true", 2, 0),
            "ReduceScatter(8) AllGather(8)");
  EXPECT_EQ(communication_of("ep: 2, layers: 1, ep_size: 8, dp_size: 0", 2, 0),
            "AlltoAll(8) AlltoAll(8) AlltoAll(8) AlltoAll(8)");
}

TEST(TrainingTasks, APipelinesBubbleIsOnePassForEachFurtherStage) {
  const Scenario scenario =
      load(bare(star(4), "{kind: training, pp: 4, layers: 1, microbatches: 6, forward: 100us}"));
  EXPECT_EQ(time_without_network(dynamic_cast<const TaskJob&>(*scenario.jobs[0].workload), 1),
            300_us * (6 + 3));
}

TEST(TrainingTasks, RanksLeftOutOfTheDryRunCostTheBoundLittle) {
  const Scenario scenario = load(bare(leaf_spine(8, 1, 64), R"({kind: training, tp: 8, layers: 100,
      microbatches: 2, forward: 1us, tp_size: 8KB, dp_size: 0})"));
  EXPECT_EQ(in_us(scenario.jobs[0].workload->ideal(UniformNetwork(), 1)),
            200 * (3 + 4 * (14 * 11 + 5)));
}

}  // namespace
}  // namespace weft
