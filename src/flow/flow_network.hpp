// The flow engine, as the rest of weft sees it.
#pragma once

#include <memory>
#include <vector>

#include "flow/sampler.hpp"
#include "runtime/network.hpp"
#include "runtime/run_options.hpp"

namespace weft {

/// All that it is given must outlive it. `zoomed`
/// gets what moves during the scenario's `zoom`.
std::unique_ptr<Network> make_flow_network(const Scenario& scenario, const RunOptions& options,
                                           ControlState& control, const Sampler& sampler,
                                           std::vector<Piece>& zoomed);

/// What its samples may cost in all.
double most_sampled_packets(const Scenario& scenario);

}  // namespace weft
