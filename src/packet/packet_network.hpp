// The packet engine, as the rest of weft sees it.
#pragma once

#include "runtime/network.hpp"
#include "runtime/run_options.hpp"

namespace weft {

/// All three must outlive it.
std::unique_ptr<Network> make_packet_network(const Scenario& scenario, const RunOptions& options,
                                             ControlState& control);

}  // namespace weft
