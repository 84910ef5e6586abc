// A rank's program, which starts each of its tasks as soon as nothing holds it back.
#include "workload/tasks/collective_runner.hpp"
#include "workload/test_data.hpp"

namespace weft {
namespace {

class TaskProgram final : public Program {
 public:
  TaskProgram(const TaskJob& job, Rank rank)
      : job_(job),
        rank_(rank),
        first_tag_stream_(static_cast<std::uint32_t>(job.plan().families.size()) *
                          kStreamsPerCommunicator * job.settings().rotation),
        tasks_(job.plan().graph(rank).tasks()),
        progress_(job.plan().graph(rank)),
        collectives_(job, rank, progress_) {
    if (!job.keeps_task_ends(rank)) return;
    summed_ends_.resize(tasks_.size());
    progress_.list_finished_in(finished_);
  }

  std::vector<Time> task_ends() const override {
    if (running_ || iteration_ == 0) return {};
    std::vector<Time> ends;
    ends.reserve(summed_ends_.size());
    for (const double sum : summed_ends_) {
      ends.push_back((1_ps).scaled(sum / static_cast<double>(iteration_)));
    }
    return ends;
  }

  void begin(RankContext& context) override { context.compute(job_.repetition().compute, kPause); }

  void on_computed(RankContext& context, std::uint32_t token) override {
    if (token == kPause) {
      running_ = true;
      progress_.begin_iteration();
    } else {
      Fifo<TaskId>& queue = processors_[tasks_[token].line];
      queue.pop_front();
      if (!queue.empty()) context.compute(tasks_[queue.front()].duration, queue.front());
      progress_.finish(token);
    }
    go_on(context);
  }

  void on_wake(RankContext& context) override {
    collectives_.on_wake(context);
    go_on(context);
  }

  void on_carried(RankContext& context, const Procedure& procedure) override {
    collectives_.on_carried(context, procedure);
    go_on(context);
  }

  void on_sent(RankContext& context, std::uint32_t token) override {
    if ((token & CollectiveRunner::kTokenMark) != 0) {
      collectives_.on_sent(context, token);
    } else {
      progress_.finish(token);
    }
    if (progress_.can_advance() || !finished_.empty()) go_on(context);
  }

  void on_received(RankContext& context, HostId from, std::uint32_t stream,
                   std::vector<std::byte> payload) override {
    if (stream < first_tag_stream_) {
      collectives_.on_received(context, from, stream, payload);
    } else {
      receive(context, from, stream, payload);
    }
    if (progress_.can_advance() || !finished_.empty()) go_on(context);
  }

 private:
  static constexpr std::uint32_t kPause = ~0U;

  struct Turns {
    std::vector<std::int64_t> waiting;  ///< messages, by queue pair
    std::uint32_t next = 0;
  };

  HostId host() const { return job_.hosts()[rank_]; }

  void go_on(RankContext& context) {
    while (const std::optional<TaskId> id = progress_.start_next()) start(context, *id);
    for (const TaskId id : finished_) summed_ends_[id] += context.now().real();
    finished_.clear();
    if (!running_ || !progress_.is_done()) return;
    running_ = false;
    ++iteration_;
    if (context.finish_iteration()) begin(context);
  }

  void start(RankContext& context, TaskId id) {
    const Task& task = tasks_[id];
    if (task.kind == Task::Kind::collective) return collectives_.start(context, id, task);
    if (task.kind == Task::Kind::send) return send(context, id, task);
    if (task.kind == Task::Kind::receive) {
      if (receives_.post(id, task, iteration_)) progress_.finish(id);
      return;
    }
    if (task.duration == Time{}) return progress_.finish(id);
    Fifo<TaskId>& queue = processors_[task.line];
    if (queue.empty()) context.compute(task.duration, id);
    queue.push_back(id);
  }

  void send(RankContext& context, TaskId id, const Task& task) {
    if (task.peer == 0) {  // to itself
      take_message(0, task.line);
      return progress_.finish(id);
    }
    const std::uint32_t rotation = job_.settings().rotation;
    const auto queue_pair = static_cast<std::uint32_t>(
        rotation == 1 ? 0 : sent_[pair_key(task.peer, task.line)]++ % rotation);
    Send message{job_.hosts()[job_.plan().peer_of(rank_, task)],
                 first_tag_stream_ + task.line * rotation + queue_pair, task.size};
    message.token = id;
    if (job_.repetition().verify) {
      message.payload = next_data(host(), message.to, message.stream, task.size);
    }
    if (!has_servers(job_.settings().servers)) return context.send(std::move(message));
    const Handover how = job_.handover(host(), message.to, task.size);
    context.hand_over(std::move(message), how);
  }

  void receive(RankContext& context, HostId from, std::uint32_t stream,
               std::span<const std::byte> payload) {
    if (job_.repetition().verify) {
      const Bytes size(std::ssize(payload));
      context.count_checked(size,
                            count_differences(payload, next_data(from, host(), stream, size)));
    }
    take_in_order(job_.plan().offset(rank_, job_.rank_of(from)), stream - first_tag_stream_);
  }

  /// Where queue pairs take turns, a message waits for those that it has overtaken.
  void take_in_order(std::uint32_t peer, std::uint32_t stream) {
    const std::uint32_t rotation = job_.settings().rotation;
    if (rotation == 1) return take_message(peer, stream);
    Turns& turns = turns_[pair_key(peer, stream / rotation)];
    turns.waiting.resize(rotation);
    ++turns.waiting[stream % rotation];
    for (; turns.waiting[turns.next] > 0; turns.next = (turns.next + 1) % rotation) {
      --turns.waiting[turns.next];
      take_message(peer, stream / rotation);
    }
  }

  void take_message(std::uint32_t peer, std::uint32_t tag) {
    if (const std::optional<TaskId> receive = receives_.arrive(peer, tag)) {
      progress_.finish(*receive);
    }
  }

  /// Both ends count a stream's messages, and so agree on each one's bytes.
  std::vector<std::byte> next_data(HostId from, HostId to, std::uint32_t stream, Bytes size) {
    const Seed line = job_.repetition().seed.of(from).of(to).of(stream);
    return TestData(line.of(messages_[line.value()]++)).of(0, 0_B, size);
  }

  const TaskJob& job_;
  Rank rank_;
  std::uint32_t first_tag_stream_;  // after the collectives' come one for each tag and queue pair
  std::span<const Task> tasks_;
  std::int64_t iteration_ = 0;
  bool running_ = false;
  TaskProgress progress_;
  std::vector<TaskId> finished_;     // just now, where it keeps the tasks' ends
  std::vector<double> summed_ends_;  // over the iterations
  ReceiveQueue receives_;
  CollectiveRunner collectives_;
  std::map<std::uint32_t, Fifo<TaskId>> processors_;  // the first of each is running
  tsl::robin_map<std::uint64_t, std::uint64_t> messages_;
  tsl::robin_map<std::uint64_t, std::int64_t> sent_;  // both by peer and tag
  tsl::robin_map<std::uint64_t, Turns> turns_;
};

}  // namespace

std::unique_ptr<Program> TaskJob::program(std::size_t rank) const {
  return std::make_unique<TaskProgram>(*this, static_cast<Rank>(rank));
}

}  // namespace weft
