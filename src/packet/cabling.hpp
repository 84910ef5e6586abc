// Works out each port's delays and credits from the scenario.
#pragma once

#include "packet/link/port.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// For each of a node's ports. A switch's pipeline comes before its queues, and a NIC has one each
/// way, so all of them can be added to the time on the cable.
std::vector<PortTerms> port_terms(const Scenario& scenario, NodeId node);

}  // namespace weft
