// Decides which readings are snapshots of one port, and which are of different ports.
#pragma once

#include "telemetry/counters/snapshots.hpp"

namespace weft {

/// Gives hosts and devices to the ports that lack them, from their files' names, and parts the
/// readings that nothing shows to be of one port. Returns notes on what it assumed.
std::vector<std::string> identify_ports(std::vector<Snapshot>& snapshots, bool has_interval);

}  // namespace weft
