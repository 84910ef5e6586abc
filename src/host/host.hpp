#pragma once

#include <memory>
#include <queue>
#include <vector>

#include "host/job_rank.hpp"
#include "host/nvlink.hpp"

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

  /// Between runs. It computes, and feeds its NIC, at this share of its speed from now on.
  void set_speed(Time now, double share);

  HostId id() const { return id_; }
  Nic& nic() { return nic_; }
  const Nic& nic() const { return nic_; }
  Ledger& ledger() { return ledger_; }
  JobRank& rank_in(JobId job) const;
  const std::vector<std::unique_ptr<JobRank>>& ranks() const { return ranks_; }

  // For its ranks.
  std::uint32_t connect(const ConnectionId& id, Lane lane, JobRank& owner,
                        std::uint32_t stream_index);
  Nvlink& nvlink() { return nvlink_; }
  /// When its ranks may hand the NIC their next message, where NCCL paces them.
  Time& fed_until() { return fed_until_; }
  /// The sum over its ports when they are healthy.
  Rate nic_rate() const { return nic_rate_; }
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

  void on_message_sent(std::uint32_t connection) override;
  void on_message_received(const ConnectionId& id, std::vector<std::byte> payload) override;
  void on_failure(std::uint32_t connection, const std::string& why) override;
  ArrivalStatistics& statistics(JobId job) override { return ledger_.jobs[job].arrivals; }

  void advance(Time time);
  void wake_until(Time time);
  void add_wake(const Wake& wake);

  HostId id_;
  Time next_wake_ = kNever;
  double speed_ = 1;
  Nic nic_;
  Ledger& ledger_;
  std::vector<std::unique_ptr<JobRank>> ranks_;
  std::vector<Owner> owners_;
  std::priority_queue<Wake, std::vector<Wake>, std::greater<>> wakes_;
  Nvlink nvlink_;
  Rate nic_rate_;
  Time fed_until_;
};

}  // namespace weft
