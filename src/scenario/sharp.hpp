// Which jobs' collectives the switches can reduce, and the trees that they do it in.
#pragma once

#include "scenario/scenario.hpp"

namespace weft {

/// Whether every switch reduces, and every NIC has one link to a switch.
bool can_reduce_in_switches(const Scenario& scenario);

/// Gives each job the trees of its collectives.
void plant_reduction_trees(Scenario& scenario);

}  // namespace weft
