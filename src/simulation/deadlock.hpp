#pragma once

#include <functional>
#include <string>

#include "engine/processes.hpp"
#include "simulation/fabric.hpp"

namespace weft {

/// Is shown a packet or frame that is on its way to a node.
using InFlightVisitor = std::function<void(NodeId, const Packet&)>;
using InFlightLister = std::function<void(const InFlightVisitor&)>;

/// Names a cycle of links that wait for each other and cannot move by themselves. Empty if there is
/// none.
std::string find_deadlock(const Scenario& scenario, const Fabric& fabric,
                          const InFlightLister& for_each_in_flight, Processes* processes);

}  // namespace weft
