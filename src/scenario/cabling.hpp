#pragma once

#include "link/port.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// A node's ports. A switch's pipeline comes before its queues, and a NIC has one each way, so
/// all of them can be added to the time on the cable.
std::vector<PortSetup> port_setups(const Scenario& scenario, NodeId node);

/// One lane's credits for one direction of a link.
struct CreditLoop {
  Bytes buffer;
  Bytes needed;  ///< to keep the link full
  Rate rate;     ///< what `buffer` allows
};
CreditLoop credit_loop(const Scenario& scenario, NodeId from, NodeId to, const Cable& cable,
                       Bytes frame);

}  // namespace weft
