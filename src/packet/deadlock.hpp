// Finds queues that wait for each other in a circle.
#pragma once

#include <functional>
#include <string>

#include "core/processes.hpp"
#include "packet/fabric.hpp"

namespace weft {

/// Is shown a packet or frame that is on its way to a node.
using InFlightVisitor = std::function<void(NodeId, const Packet&)>;
using InFlightLister = std::function<void(const InFlightVisitor&)>;

/// Names a cycle of links that wait for each other and cannot move by themselves. No cause if there
/// is none.
Stop find_deadlock(const Scenario& scenario, const Fabric& fabric,
                   const InFlightLister& for_each_in_flight, Processes* processes);

}  // namespace weft
