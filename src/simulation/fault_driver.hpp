#pragma once

#include <functional>
#include <map>
#include <set>

#include "control/link_health.hpp"
#include "control/link_states.hpp"
#include "simulation/event_log.hpp"
#include "simulation/rerouter.hpp"

namespace weft {

/// Changes the fabric as faults run their course, and drains what maintenance or the policy asks
/// for. The two ends of a link change at once, and routes later. It acts while no node runs.
class FaultDriver {
 public:
  using Wake = Rerouter::Wake;

  FaultDriver(const Scenario& scenario, const LinkStates& states, Fabric& fabric, Wake wake);

  Time next_change() const { return agenda_.empty() ? kNever : agenda_.begin()->first; }
  /// Makes the changes that are due at `now`. True if a subnet manager would have to sweep.
  bool advance(Time now);

  /// The fault next changes at `at`. It is called for each fault's beginning, unless that is not
  /// known at the start.
  void plan(std::size_t fault, Time at);

  const Rerouter& rerouter() const { return rerouter_; }
  LinkHealth& health() { return health_; }
  const EventLog& log() const { return log_; }
  const std::vector<DrainResult>& drained_links() const { return drained_; }

 private:
  void change(std::size_t index, Time now);
  void change_end(const LinkHealth::End& end, Time now);
  void change_maintenance(std::size_t index, Time now);
  void watch(const LinkHealth::End& end, Time now);
  void drain(LinkId link, Time now);

  const Scenario& scenario_;
  const LinkStates& states_;
  Fabric& fabric_;
  Wake wake_;
  Rerouter rerouter_;
  LinkHealth health_;
  EventLog log_;
  std::multimap<Time, std::function<void()>> agenda_;
  std::set<Time> convergence_delays_;
  std::set<std::pair<Time, LinkHealth::End>> polls_;
  std::set<LinkId> condemned_;
  std::vector<DrainResult> drained_;
  bool capacity_changed_ = false;
  bool topology_changed_ = false;
};

}  // namespace weft
