// Runs one job's program on one host.
#pragma once

#include "runtime/server_path.hpp"
#include "runtime/streams.hpp"
#include "runtime/whole_calls.hpp"

namespace weft {

class NvlinkTimes;

class JobRank final : public RankContext {
 public:
  JobRank(Host& host, JobId id, const Job& job, std::size_t rank, const NvlinkTimes* nvlink_times);

  JobId job() const { return id_; }
  Program& program() { return *program_; }

  void on_wake();
  void on_computed(std::uint32_t token, Time taken, Time at_full_speed);
  void on_part_sent(std::uint32_t stream_index);
  void on_part_received(const ConnectionId& id, std::vector<std::byte> payload);
  void on_nvlink(NvlinkMessage message) { server_->on_nvlink(std::move(message)); }

  /// All ranks of a collective that is carried whole have begun it.
  void on_collective_moving() { streams_.begin_task(); }
  /// `alone` is of one of the calls.
  void on_collective_carried(const Procedure& procedure, Rank place, Time began, Time alone,
                             std::uint32_t calls);

  WholeCalls& whole_calls() { return whole_calls_; }
  /// Gives the bytes of the connections that have no record.
  Bytes append_records(std::vector<FlowRecord>& records) const;
  RankRecord record(Time end) const { return {computing_, held_back_, streams_.occupied(end)}; }
  std::vector<Time> task_ends() const { return program_->task_ends(); }
  const StepLog& step_log() const { return step_log_; }

 private:
  Time now() const override;
  void send(Send message) override;
  void hand_over(Send message, const Handover& how) override;
  void wake_at(Time at) override;
  void compute(Time duration, std::uint32_t token) override;
  bool begin_collective(const CollectiveCall& call, const Procedure& procedure) override;
  void finish_collective(const CollectiveCall& call) override;
  void deliver(std::vector<std::byte> bytes) override;
  bool finish_iteration() override;
  void fire_trigger(std::uint32_t trigger) override;
  void count_checked(Bytes checked, Bytes corrupt) override;

  Host& host_;
  JobId id_;
  const Job& job_;
  std::unique_ptr<Program> program_;
  Streams streams_;
  std::unique_ptr<ServerPath> server_;  // only where hosts are GPUs in servers
  const NvlinkTimes* nvlink_times_;
  WholeCalls whole_calls_;
  std::int64_t iterations_done_ = 0;
  Time computing_;
  Time held_back_;
  Time repeating_;  // of the collective that has just been carried, after its first call
  StepLog step_log_;
};

}  // namespace weft
