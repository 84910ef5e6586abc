// Jobs made of flows that start at set times or on triggers.
#pragma once

#include "workload/workload.hpp"

namespace weft {

struct Flow {
  static constexpr std::uint32_t kOwnConnection = ~0U;

  HostId src = 0;
  HostId dst = 0;
  Bytes size;
  Time start = {};  ///< from the end of the iteration's compute pause
  std::optional<std::int8_t> priority = {};
  std::uint32_t shares_with = kOwnConnection;  ///< the first flow of the connection that it uses
  std::uint32_t waits_for = kNoTrigger;
  std::uint32_t fires_when_sent = kNoTrigger;
  std::uint32_t fires_when_received = kNoTrigger;
};

struct Traffic {
  std::vector<Flow> flows;
  TriggerPlan triggers = {};  ///< with no waiters yet: they follow from the flows
};

/// A job of independent flows. Every pattern, and every trace of flows, comes down to one.
class FlowList : public Workload {
 public:
  FlowList(Traffic traffic, const Repetition& repetition);

  const std::vector<HostId>& hosts() const override { return hosts_; }
  std::unique_ptr<Program> program(std::size_t rank) const override;
  bool is_collective() const override { return false; }
  bool waits_for_arrivals() const override;
  const TriggerPlan* triggers() const override { return &traffic_.triggers; }
  unsigned extra_priorities() const override;
  Volume volume() const override;
  BandwidthBasis bandwidth_basis() const override;
  void for_each_pair(const std::function<void(HostId, HostId)>& visit) const override;
  void for_each_message(const std::function<void(const Messages&)>& visit) const override;
  void for_each_burst(const std::function<void(const Burst&)>& visit) const override;
  Time ideal(const IdealNetwork& network, std::int64_t iterations) const override;

 protected:
  /// The numbers of a rank's flows, in the order of their starts.
  const std::vector<std::uint32_t>& sends_of(std::size_t rank) const { return sends_[rank]; }

 private:
  class Sending;

  std::size_t rank_of(HostId host) const;
  Time ideal_iteration(const IdealNetwork& network) const;

  Traffic traffic_;
  Repetition repetition_;
  std::vector<HostId> hosts_;
  /// Each rank's flows: those with a start time, in its order, then those that wait for a trigger.
  std::vector<std::vector<std::uint32_t>> sends_;
};

/// Lists each flow with the trigger that it waits for.
void link_waiters(Traffic& traffic);

/// When each flow starts at the earliest, or kNever if no trigger ever starts it. `takes(flow,
/// acknowledged)` is how long a flow needs to arrive, or to be acknowledged too.
std::vector<Time> earliest_starts(const Traffic& traffic, Time barrier,
                                  const std::function<Time(const Flow&, bool)>& takes);

}  // namespace weft
