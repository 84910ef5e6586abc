#pragma once

#include "report/html/page.hpp"
#include "telemetry/telemetry.hpp"

namespace weft::html {

/// The few worst ports by each gauge of the map, with their totals.
Section port_section(const Telemetry& telemetry);

}  // namespace weft::html
