// How long one process runs a node.
#pragma once

#include "packet/link/port.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// A switch that goes down and comes back has several.
struct Lifespan {
  Time begins;
  Time ends = kNever;
  Time successor = kNever;  ///< when the next one begins
};

/// Of a full frame towards this port, with the pipelines.
Time flight_time(const Scenario& scenario, const PortTerms& port);

/// A process outlives the failure of its switch by one flight on its links, to count the packets
/// that are lost on them.
Lifespan lifespan_from(const Scenario& scenario, NodeId node, Time begins);

/// A `switch-down` that is given its time only if the switch's process is killed.
Fault fault_of_killing(const Scenario& scenario, NodeId node);

}  // namespace weft
