#pragma once

#include <string>
#include <utility>
#include <vector>

#include "simulation/results.hpp"
#include "topology/graph.hpp"

/// The names that every form of the results shares.
namespace weft {

std::vector<std::pair<const char*, std::int64_t>> named_counters(const Counters& counters);
const char* name_of(TraceEvent::What what);
std::string peer_name(const Graph& graph, NodeId node, PortId port);

/// The share of the run for which a port was sending.
double utilisation(const Graph& graph, const PortResult& port, Time simulated);

}  // namespace weft
