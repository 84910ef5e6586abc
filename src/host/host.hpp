#pragma once

#include <memory>
#include <queue>
#include <vector>

#include "host/job_rank.hpp"

namespace weft {

/// One GPU with its NIC: it runs its ranks' programs and passes their messages to and fro.
class Host final : public Node, private NicClient {
 public:
  Host(HostId id, std::span<const PortSetup> ports, std::size_t lanes, const Directory& directory,
       Ledger& ledger, Context& context);

  /// In the order of the jobs' ids.
  void add_rank(const JobPlan& plan, std::size_t rank);

  Time run(std::span<Packet* const> arrivals, Time until) override;
  void set_condition(Time now, PortId port, const PortCondition& condition) override {
    nic_.set_condition(now, port, condition);
  }

  HostId id() const { return id_; }
  Nic& nic() { return nic_; }
  const Nic& nic() const { return nic_; }
  Ledger& ledger() { return ledger_; }
  JobRank& rank_in(JobId job) const;

  // For its ranks.
  std::uint32_t connect(const ConnectionId& id, Lane lane, JobRank& owner,
                        std::uint32_t stream_index);
  void wake_at(Time at, JobId job);

 private:
  struct Owner {
    JobRank* rank;
    std::uint32_t stream_index;
  };
  using Wake = std::pair<Time, JobId>;

  void on_message_sent(std::uint32_t connection) override;
  void on_message_received(const ConnectionId& id, std::vector<std::byte> payload) override;
  void on_failure(std::uint32_t connection, const std::string& why) override;
  ArrivalStatistics& statistics(JobId job) override { return ledger_.jobs[job].arrivals; }

  void advance(Time time);

  HostId id_;
  Time next_wake_ = kNever;
  Nic nic_;
  Ledger& ledger_;
  std::vector<std::unique_ptr<JobRank>> ranks_;
  std::vector<Owner> owners_;
  std::priority_queue<Wake, std::vector<Wake>, std::greater<>> wakes_;
};

}  // namespace weft
