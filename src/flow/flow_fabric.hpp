// The fabric as the flow engine sees it, which turns connections into footprints.
#pragma once

#include <deque>
#include <map>

#include "flow/footprint.hpp"
#include "flow/retries.hpp"
#include "flow/ways.hpp"
#include "runtime/ideal.hpp"

namespace weft {

class FlowFabric {
 public:
  explicit FlowFabric(const Scenario& scenario);

  const Scenario& scenario() const { return scenario_; }
  const PathCosts& costs() const { return costs_; }
  const EmptyFabric& empty(JobId job) const { return empty_[job]; }
  MaxMin& solver() { return solver_; }
  Capacities& capacities() { return capacities_; }
  const Capacities& capacities() const { return capacities_; }
  Ways& ways() { return ways_; }
  Framing framing(const ConnectionId& id) const;
  const Retries& retries(const ConnectionId& id);

  /// Takes up the changes to links and routes, while the solver is empty.
  void renew();
  /// Counts those changes. A footprint is good until the next.
  std::uint64_t epoch() const { return epoch_; }

  /// These three build one footprint at a time. `bytes` are on the wire.
  void add(const ConnectionId& id, double bytes, double packets);
  void add_nvlink(HostId from, HostId to, double bytes);
  /// `takes_turns` is for connections that wait for each other, so that a loss on any stops all.
  Footprint take_footprint(bool takes_turns);

  /// Each peer with a resource that counts what the host sends it. Only a subnet manager that
  /// rebalances asks, so otherwise there are none.
  const std::vector<std::pair<HostId, Resource>>& peers_of(HostId host) const {
    return peers_[host];
  }

 private:
  Resource meter(HostId host, HostId peer);

  const Scenario& scenario_;
  PathCosts costs_;
  std::deque<EmptyFabric> empty_;
  MaxMin solver_;
  Capacities capacities_;
  Ways ways_;
  std::map<std::pair<const NicConfig*, const Transport*>, Retries> retries_;
  std::vector<std::vector<std::pair<HostId, Resource>>> peers_;
  std::uint64_t epoch_ = 0;
  Footprint building_;
  Footprint::Losses worst_losses_;
};

}  // namespace weft
