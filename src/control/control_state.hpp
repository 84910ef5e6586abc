// What the control plane is set to do, and what it has done so far.
#pragma once

#include "control/event_log.hpp"
#include "control/link_health.hpp"
#include "control/link_states.hpp"
#include "control/subnet_manager.hpp"

namespace weft {

/// The part of a scenario that acts on the whole fabric.
struct ControlPlan {
  const Graph& graph;
  const std::vector<Fault>& faults;
  std::optional<DrainPolicy> drain;
  std::optional<ManagerSettings> manager;
  std::shared_ptr<const PortTables> managed_tables;
  unsigned lanes_per_class = 1;
  /// For each switch, how long its routes take to follow a change. kNever where they never do.
  std::vector<Time> convergence;
  bool is_ethernet = true;
  Seed seed;

  Time convergence_of(NodeId node) const { return convergence[node - graph.hosts()]; }
};

/// The network reads it for its telemetry, and to lay each loss to a fault.
struct ControlState {
  explicit ControlState(ControlPlan given)
      : plan(std::move(given)),
        links(plan.graph, plan.faults, plan.seed.of("loss")),
        health(plan.graph, plan.seed.of("fec")),
        log(plan.graph) {}

  const ControlPlan plan;
  const LinkStates links;
  LinkHealth health;
  EventLog log;
  std::vector<DrainResult> drains;
  std::int64_t table_updates = 0;
};

}  // namespace weft
