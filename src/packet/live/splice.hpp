// Makes the readings of processes that began and ended at different times fit together.
#pragma once

#include "packet/readings.hpp"

namespace weft {

/// At each of `times`, what the recording last knew.
Recording resampled(const Recording& recording, const std::vector<Time>& times);

/// Adds the traffic that an earlier process of the same node counted until `ended`. What faults did
/// to the links is left out, since every process works that out from the start. `later`'s recording
/// sets the times.
void add_earlier_life(Readings& later, Readings earlier, Time ended);

/// Counts all that a port's peer has sent as missing, which cancels what the port has received.
/// There is a recording for each node, in their order and with the same times.
void join_recordings(const Graph& graph, std::vector<Recording>& recordings);

}  // namespace weft
