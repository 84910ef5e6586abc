#pragma once

#include <functional>
#include <map>

#include "control/link_states.hpp"
#include "simulation/fabric.hpp"

namespace weft {

/// Changes the fabric as faults begin and end: the two ends of a link at once, and every switch's
/// routes one `convergence` later, unless a subnet manager sets them. It acts while no node runs.
class FaultDriver {
 public:
  using Wake = std::function<void(NodeId, Time)>;

  FaultDriver(const Scenario& scenario, const LinkStates& states, Fabric& fabric, Wake wake);

  Time next_change() const { return agenda_.empty() ? kNever : agenda_.begin()->first; }
  /// Makes the changes that are due at `now`.
  void advance(Time now);

 private:
  void change_links(const Fault& fault, Time now);
  /// Gives the switches that take `delay` to converge the routes for the fabric as it was at
  /// `seen`.
  void converge(Time seen, Time delay);

  const Scenario& scenario_;
  const LinkStates& states_;
  Fabric& fabric_;
  Wake wake_;
  std::multimap<Time, std::function<void()>> agenda_;
};

}  // namespace weft
