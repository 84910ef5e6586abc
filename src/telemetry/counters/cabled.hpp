// Joins the ports of real counters into the links of a known fabric.
#pragma once

#include "telemetry/cabling.hpp"
#include "telemetry/counters/collected.hpp"

namespace weft {

/// Each part gains all the fabric's devices and links. A port that the fabric lacks stays as it
/// was, and a note names it. `source` is the fabric's file, which is refused if it has no port.
void join_cabling(Collected& collected, const Cabling& cabling, const Where& source);

}  // namespace weft
