// Figures that follow from a run's results, and that several reports show.
#pragma once

#include "results/results.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// The share of the run for which a port was sending.
double utilisation(const Graph& graph, const PortResult& port, Time simulated);

/// The share of a finished job's time that is exposed communication: neither its busiest rank's
/// computing, nor a wait for other ranks' computing, such as a pipeline's bubble.
double communication_share(const Job& job, const JobResult& result);

}  // namespace weft
