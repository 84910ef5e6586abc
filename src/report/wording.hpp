// The names, prices and shares that all reports and tables word alike.
#pragma once

#include <string>

#include "results/results.hpp"
#include "scenario/comparison.hpp"
#include "topology/graph.hpp"

namespace weft {

const char* name_of(TraceEvent::What what);
std::string peer_name(const Graph& graph, NodeId node, PortId port);

std::string capitalised(std::string text);
/// "ECN marks" for the counter `ecn_marks`.
std::string counter_title(std::string_view name);

/// To four significant digits, or to cents.
double rounded_dollars(double dollars);
/// "$120,000", or "$1.25" for a small sum.
std::string dollars_text(double dollars);
/// 0.05 as "5.0%".
std::string percent_text(double share);
std::string microseconds_text(double microseconds);
/// Also in minutes, hours and days.
std::string seconds_text(double seconds);
/// What a price rests on: the rates, and how much of the job's step is communication.
std::string cost_basis_text(const CostRates& rates, double communication_share);

}  // namespace weft
