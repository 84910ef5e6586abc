// One GPU: it runs its ranks' programs, times their computing, and passes their messages to and
// fro.
#pragma once

#include <memory>
#include <queue>
#include <vector>

#include "runtime/job_rank.hpp"
#include "runtime/nvlink.hpp"
#include "runtime/shared_nic.hpp"

namespace weft {

class Host {
 public:
  Host(HostId id, const Graph& graph, Endpoint& endpoint, HostStats& stats);

  /// In the order of the jobs' ids.
  void add_rank(JobId id, const Job& job, std::size_t rank,
                const NvlinkTimes* nvlink_times = nullptr);

  // For the network.
  void obey(const Command& command);
  void on_alarm();
  void on_sent(std::uint32_t connection);
  void on_received(const ConnectionId& id, std::vector<std::byte> payload);
  void on_failure(const ConnectionId& id, const std::string& why);
  /// When its first byte arrives.
  void on_nvlink(NvlinkMessage message);
  /// While it does not run. It computes at this share of its speed from now on.
  void set_speed(Time now, double share);

  HostId id() const { return id_; }
  JobRank& rank_in(JobId job) const;
  const std::vector<std::unique_ptr<JobRank>>& ranks() const { return ranks_; }

  // For its ranks.
  Time now() const { return endpoint_.now(); }
  const Servers& servers() const { return graph_.servers(); }
  Endpoint& endpoint() const { return endpoint_; }
  HostStats& stats() { return stats_; }
  Nvlink& nvlink() { return nvlink_; }
  std::uint32_t connect(const ConnectionId& id, int priority, std::uint32_t stream_index);
  void post(std::uint32_t connection, Bytes size, std::vector<std::byte> payload);
  ConnectionProgress progress(std::uint32_t connection) const {
    return shared_nic_ ? shared_nic_->progress(connection) : endpoint_.progress(connection);
  }
  /// A message on one of its connections has arrived.
  void finish_message(std::uint32_t connection);
  /// When the NIC may be given a message that is fed to it at `pace` of its healthy rate.
  Time take_feeding_turn(Bytes size, double pace);
  void wake_at(Time at, JobId job) { add_wake({at, job}); }
  void compute(Time duration, JobId job, std::uint32_t token);

 private:
  struct Owner {
    JobRank* rank;
    std::uint32_t stream_index;
  };
  struct Wake {
    Time at;
    JobId job = 0;
    std::optional<std::uint32_t> token = {};  ///< of the computation that ends then
    Time began = {};
    Time duration = {};  ///< at full speed

    auto operator<=>(const Wake&) const = default;
  };

  void add_wake(const Wake& wake);

  HostId id_;
  const Graph& graph_;
  Endpoint& endpoint_;
  HostStats& stats_;
  double speed_ = 1;
  std::vector<std::unique_ptr<JobRank>> ranks_;
  std::vector<Owner> owners_;  // by connection
  std::priority_queue<Wake, std::vector<Wake>, std::greater<>> wakes_;
  Nvlink nvlink_;
  std::unique_ptr<SharedNic> shared_nic_;  // where GPUs share NICs
  Rate nic_rate_;
  Time fed_until_;
};

}  // namespace weft
