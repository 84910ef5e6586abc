// Runs the subnet manager, if there is one, while no node runs.
#pragma once

#include <deque>

#include "control/rerouter.hpp"
#include "core/processes.hpp"

namespace weft {

/// It sweeps when links change and polls for congestion. Its tables go live one `reaction` later.
class ManagerDriver {
 public:
  ManagerDriver(ControlState& state, const Rerouter& links, ControlledFabric& fabric,
                Processes* processes);

  /// Polls before `idle_until` would find nothing new, and are skipped.
  Time next_action(Time idle_until);
  void advance(Time now, bool links_changed);

 private:
  struct Update {
    Time at;
    std::shared_ptr<const Routes> routes;
    /// Not those that were drained when it was made: it has no routes for them, and they may be
    /// back in use before it is live.
    std::vector<NodeId> switches = {};
  };

  void poll(Time now);
  bool has_busy_link();
  Demands sample_demands();
  void publish(PortTables tables, Time now);

  ControlState& state_;
  const ControlPlan& plan_ = state_.plan;
  const Rerouter& links_;
  ControlledFabric& fabric_;
  Processes* processes_;
  std::optional<SubnetManager> manager_;
  std::shared_ptr<const PortTables> latest_;
  std::deque<Update> pending_;
  Time next_poll_ = kNever;
  bool just_polled_ = false;
  std::vector<Bytes> sent_by_port_;
  std::vector<std::vector<Bytes>> sent_by_connection_;
};

}  // namespace weft
