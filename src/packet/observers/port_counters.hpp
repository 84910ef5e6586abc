// Reads the counters of the packet engine's ports and NICs, for the telemetry.
#pragma once

#include "packet/deadlock.hpp"
#include "packet/fabric.hpp"
#include "runtime/recorder.hpp"

namespace weft {

/// Into the recorder's newest sample.
void record_counters(const Scenario& scenario, Fabric& fabric, Time now,
                     const InFlightLister& for_each_in_flight, Recorder& recorder);

}  // namespace weft
