#pragma once

#include "report/html/page.hpp"
#include "simulation/results.hpp"

namespace weft::html {

/// Completion times, slowdown by size, packet latency and the time of each iteration.
Section flow_section(const Results& results);

/// A chart for each quantity that was probed.
Section probe_section(const Results& results, const std::vector<Mark>& marks);

}  // namespace weft::html
