// `find_deadlock` for switches that cannot meet: each writes down its part, and the supervisor
// searches them all.
#pragma once

#include <map>

#include "packet/fabric.hpp"
#include "packet/live/messages.hpp"

namespace weft {

std::string describe_blocked_queues(const Scenario& scenario, const Fabric& fabric);

/// The reports must show one moment. `no_nodes` is the supervisor's fabric.
Stop find_deadlock_in(const Scenario& scenario, const Fabric& no_nodes,
                      const std::map<NodeId, Report>& reports);

}  // namespace weft
