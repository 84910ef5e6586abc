// The hosts under the flow engine: their messages and collectives become activities.
#pragma once

#include <memory>
#include <vector>

#include "flow/activities.hpp"
#include "flow/collective_plans.hpp"

namespace weft {

class FlowHosts {
 public:
  FlowHosts(FlowFabric& fabric, EventQueue& events, Activities& activities, HostStats& stats,
            double packets);
  ~FlowHosts();

  /// Null for a host that has no rank.
  Host* find(HostId id) const;
  /// Once, when the run has stopped: the ranks learn how far their collectives had come.
  void cut_short();

 private:
  class Connection;
  class Communicator;
  class FlowEndpoint;

  Communicator& communicator(JobId job, std::uint32_t number);

  FlowFabric& fabric_;
  EventQueue& events_;
  Activities& activities_;
  CollectivePlans plans_;
  std::vector<std::unique_ptr<FlowEndpoint>> endpoints_;
  std::vector<std::vector<std::unique_ptr<Communicator>>> communicators_;  // by job
  std::vector<bool> has_steps_;  // the same: whether it runs collectives message by message
};

}  // namespace weft
