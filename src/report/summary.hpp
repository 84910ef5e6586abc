// The part of the report on a run that a terminal shows, and phrases that describe a scenario.
#pragma once

#include <string>

#include "report/document.hpp"
#include "results/results.hpp"
#include "scenario/scenario.hpp"
#include "simulation/estimate.hpp"

namespace weft {

/// The jobs and what stood out, with the page's fuller tables of them. `run_document` adds to it.
report::Document run_summary(const Scenario& scenario, const Results& results);
/// That as one screen of text.
std::string summary_text(const Scenario& scenario, const Results& results);

/// What `--extrapolate` left out, or why nothing.
std::vector<std::string> extrapolation_lines(const Extrapolation& record);

/// Each traced packet's hops, a paragraph a packet.
std::string journeys_text(const Graph& graph, const Results& results);

/// Such as "32 hosts, 12 switches, 64 links".
std::string fabric_text(const Graph& graph);
/// The routing, flow control, transport and congestion control that really run.
std::string mechanisms_text(const Scenario& scenario);
std::string engine_text(const EngineRecord& engine);
std::string estimate_text(const RunEstimate& estimate);

}  // namespace weft
