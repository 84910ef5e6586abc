// Changes the fabric as faults run their course, and drains what maintenance or the policy asks
// for.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <variant>

#include "control/rerouter.hpp"

namespace weft {

/// The two ends of a link change at once, and routes later. It acts while no node runs.
class FaultDriver {
 public:
  FaultDriver(ControlState& state, ControlledFabric& fabric);

  Time next_change() const { return agenda_.empty() ? kNever : agenda_.begin()->first; }
  /// Makes the changes that are due at `now`. True if a subnet manager would have to sweep.
  bool advance(Time now);

  /// The fault next changes at `at`. It is called for each fault's beginning, unless that is not
  /// known at the start.
  void plan(std::size_t fault, Time at);

  /// The times of the faults have changed, none of them to before `now`, which has yet to
  /// `advance`.
  void replan(Time now);

  const Rerouter& rerouter() const { return rerouter_; }

 private:
  void change(std::size_t index, Time now);
  void change_end(const LinkHealth::End& end, Time now);
  void change_maintenance(std::size_t index, Time now);
  void watch(const LinkHealth::End& end, Time now);
  void drain(LinkId link, Time now);

  ControlState& state_;
  const ControlPlan& plan_ = state_.plan;
  ControlledFabric& fabric_;
  Rerouter rerouter_;
  /// A fault's next change, by the fault's number, or anything else that is due.
  std::multimap<Time, std::variant<std::size_t, std::function<void()>>> agenda_;
  std::set<Time> convergence_delays_;
  std::set<std::pair<Time, LinkHealth::End>> polls_;
  std::set<LinkId> condemned_;
  bool capacity_changed_ = false;
  bool topology_changed_ = false;
};

}  // namespace weft
