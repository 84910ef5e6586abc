// Runs one rank's collectives, one at a time in each of its families of groups. A message that
// comes before its step waits, as it does in NCCL's receive buffers, so a peer may be a collective
// ahead.
#pragma once

#include <map>

#include "workload/tasks/progress.hpp"
#include "workload/tasks/task_job.hpp"

namespace weft {

class CollectiveRunner {
 public:
  /// Its sends have tokens with this bit.
  static constexpr std::uint32_t kTokenMark = 1U << 31;

  /// It tells `progress` of each task that has finished.
  CollectiveRunner(const TaskJob& job, Rank rank, TaskProgress& progress)
      : job_(job), rank_(rank), progress_(progress) {}

  void start(RankContext& context, TaskId id, const Task& task);
  void on_wake(RankContext& context);
  void on_carried(RankContext& context, const Procedure& procedure) {
    finish(context, calls_.at(procedure.family()));
  }
  void on_sent(RankContext& context, std::uint32_t token);
  /// It may take the payload.
  void on_received(RankContext& context, HostId from, std::uint32_t stream,
                   std::vector<std::byte>& payload);

 private:
  struct Call;
  /// How far one sequence of steps has come.
  struct Cursor {
    Call* call = nullptr;
    std::uint32_t sequence = 0;
    std::int64_t index = -1;
    std::int64_t steps = 0;
    std::optional<Transfer> send = {};  ///< what this step has still to send
  };
  /// The rank's part in one family, and in the collective that runs there.
  struct Call {
    CollectiveCall record;
    TaskJob::Membership member;
    std::uint32_t token = 0;  ///< of all its sends, where hosts share no servers
    TaskId task = 0;
    const Procedure* procedure = nullptr;
    const Task* again = nullptr;  ///< the task, if it has repeats that follow this call
    std::uint32_t done = 0;       ///< of its repeats
    bool restarts = false;
    Time launches = kNever;
    std::size_t open = 0;  ///< sequences with steps left, and messages not yet acknowledged
    std::vector<Cursor> cursors;
    CollectiveData data;
  };
  /// Of one connection on servers. Elsewhere nothing holds a send back, and a call has just one.
  struct SendWindow {
    Call* call = nullptr;
    std::int64_t sent = 0;
    std::int64_t in_flight = 0;
    Time channel_free = {};
    Cursor* waiter = nullptr;
  };
  struct ReceiveBuffer {
    Fifo<std::vector<std::byte>> messages;
    Cursor* waiter = nullptr;
  };

  void launch(RankContext& context, Call& call);
  void take_steps(RankContext& context, Cursor& cursor);
  bool try_receive(Cursor& cursor, const Transfer& transfer);
  static void take_payload(const Cursor& cursor, std::span<const std::byte> payload);
  bool try_send(RankContext& context, Cursor& cursor);
  bool try_hand_over(RankContext& context, Cursor& cursor);
  Send next_message(Cursor& cursor, std::uint32_t stream, std::uint32_t token) const;
  void finish(RankContext& context, Call& call);
  std::uint32_t add_window(Call& call);
  ReceiveBuffer& buffer_of(HostId from, std::uint32_t stream);

  const TaskJob& job_;
  Rank rank_;
  TaskProgress& progress_;
  std::map<std::uint32_t, Call> calls_;  // by family
  std::vector<SendWindow> windows_;
  tsl::robin_map<std::uint64_t, std::uint32_t> tokens_;    // by peer and connection
  tsl::robin_map<std::uint64_t, std::uint32_t> next_qps_;  // the same, of what it receives
  tsl::robin_map<std::uint64_t, ReceiveBuffer> buffers_;   // by peer and stream
  // A ring asks for the same buffer again and again.
  std::pair<HostId, std::uint32_t> last_asked_{~0U, 0};
  ReceiveBuffer* last_buffer_ = nullptr;
};

}  // namespace weft
