#pragma once

#include <iosfwd>

#include "scenario/scenario.hpp"
#include "simulation/results.hpp"

namespace weft {

void write_flows_csv(std::ostream& out, const Results& results);
void write_ports_csv(std::ostream& out, const Graph& graph, const Results& results);
void write_probes_csv(std::ostream& out, const Results& results);
void write_trace_csv(std::ostream& out, const Graph& graph, const Results& results);

}  // namespace weft
