#pragma once

#include <tsl/robin_map.h>

#include <array>

#include "core/servers.hpp"
#include "host/ledger.hpp"
#include "nic/nic.hpp"
#include "workload/workload.hpp"

namespace weft {

class Host;

/// How one job's messages go on the wire.
struct JobPlan {
  JobId id = 0;
  const Workload& workload;
  int priority = 0;
  std::uint32_t queue_pairs = 1;
  std::array<Lane, kPriorities> lane_of_priority;
  Servers servers = {};
};

/// Runs one job's program on one host, and keeps the record of its flows.
///
/// With several queue pairs, each message is split over all of them, as NCCL does with
/// NCCL_IB_SPLIT_DATA_ON_QPS, and is complete when every part is.
class JobRank : public RankContext {
 public:
  JobRank(Host& host, const JobPlan& plan, std::unique_ptr<Program> program);

  JobId job() const { return plan_.id; }

  void begin() { program_->begin(*this); }
  void wake() { program_->on_wake(*this); }
  void on_computed(std::uint32_t token, Time taken, Time at_full_speed);
  void release(std::uint32_t flow) { program_->on_release(*this, flow); }
  void on_part_sent(std::uint32_t stream_index);
  void on_part_received(const ConnectionId& id, std::vector<std::byte> payload);

  /// Unfinished flows have the bytes that they have sent so far.
  void append_records(std::vector<FlowRecord>& records) const;
  RankRecord record(Time end) const;
  const StepLog& step_log() const { return step_log_; }

 protected:
  struct Pending {
    std::uint32_t token = 0;
    std::uint32_t record = 0;
    Bytes size;
    Time posted;
  };
  struct Stream {
    std::uint32_t first_connection = 0;
    std::uint32_t record = 0;  ///< the latest
    std::int64_t messages_done = 0;
    Bytes bytes_done;
    std::int64_t retransmits_recorded = 0;
    Time busy_since;
    Fifo<Pending> pending;
  };

  Time now() const final;
  void send(Send message) override;
  void hand_over(Send message, const Handover& how) override;
  void wake_at(Time at) override;

  void begin_task() {
    if (tasks_++ == 0) occupied_since_ = now();
  }
  void end_task() {
    if (--tasks_ == 0) record_.occupied += now() - occupied_since_;
  }
  /// Gives a message to the NIC, where it takes `on_wire` bytes.
  void post(Send& message, Bytes on_wire);
  /// Keep the records. The second gives the token of the stream's oldest message.
  void open_message(Stream& stream, const Send& message);
  std::uint32_t close_message(Stream& stream);

  Host& host() const { return host_; }
  const JobPlan& plan() const { return plan_; }

 private:
  /// For each queue pair of an incoming stream, the parts that wait for the others'.
  using Parts = std::vector<Fifo<std::vector<std::byte>>>;

  void compute(Time duration, std::uint32_t token) final;
  void finish_collective(const CollectiveCall& call) final;
  void deliver(std::vector<std::byte> bytes) final;
  void finish_iteration() final;
  void fire_trigger(std::uint32_t trigger) final;
  void count_checked(Bytes checked, Bytes corrupt) final;

  Stream& stream_for(const Send& message);
  template <class Read>
  auto sum_over_connections(const Stream& stream, Read read) const;

  Host& host_;
  const JobPlan& plan_;
  bool by_connection_;
  std::unique_ptr<Program> program_;
  std::int64_t iterations_done_ = 0;
  std::int64_t tasks_ = 0;  // computations, and messages not yet acknowledged
  Time occupied_since_;
  RankRecord record_;
  StepLog step_log_;
  tsl::robin_map<std::uint64_t, std::uint32_t> stream_index_;
  std::vector<Stream> streams_;
  tsl::robin_map<std::uint64_t, Parts> incoming_;
  std::vector<FlowRecord> records_;
};

}  // namespace weft
