// Gives switches their routes as they learn of faults, and steers traffic off what is drained.
#pragma once

#include <deque>
#include <map>

#include "control/control_state.hpp"

namespace weft {

class Rerouter final : private Avoidance {
 public:
  Rerouter(const ControlState& state, ControlledFabric& fabric)
      : plan_(state.plan), states_(state.links), fabric_(fabric), drains_(plan_.graph) {}

  /// The switches that take `delay` to converge learn how the links were at `seen`.
  void converge(Time seen, Time delay);

  /// All switches know of it at once. False if the fabric cannot do without these links.
  bool drain(std::size_t id, std::span<const LinkId> links, std::optional<NodeId> whole_switch,
             Time now);
  void restore(std::size_t id, Time now);

  /// For a subnet manager: each link's rate, and 0 where it is down or drained.
  std::vector<Rate> capacity(Time now) const { return drains_.for_switches(states_.capacity(now)); }
  /// A drained switch keeps the routes that it has, to pass on what is still in it.
  bool takes_routes(NodeId node) const;

 private:
  bool avoids(HostId host, PortId port, HostId peer) const override;
  void reroute(Time now);
  /// To the switches that take `delay` to converge, or to the static ones for kNever.
  void install(Time delay);
  std::shared_ptr<const Routes> routes_for(std::vector<Rate> capacity);

  const ControlPlan& plan_;
  const LinkStates& states_;
  ControlledFabric& fabric_;
  Drains drains_;
  std::map<std::size_t, NodeId> drained_switches_;
  std::map<Time, std::vector<Rate>> known_;  // the links' capacities, by the delay of convergence
  std::deque<std::pair<std::vector<Rate>, std::shared_ptr<const Routes>>> recent_;
  std::vector<Rate> senders_capacity_;
  std::shared_ptr<const Routes> senders_routes_;
};

}  // namespace weft
