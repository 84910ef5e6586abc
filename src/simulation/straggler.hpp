#pragma once

#include "scenario/scenario.hpp"
#include "simulation/results.hpp"

namespace weft {

/// The rank that held up the rest of a collective, if one stands out. `ranks` is in rank order, and
/// `ports` in the graph's.
std::optional<Straggler> find_straggler(const Scenario& scenario, const Job& job,
                                        const JobResult& result, std::span<const RankRecord> ranks,
                                        std::span<const PortResult> ports);

}  // namespace weft
