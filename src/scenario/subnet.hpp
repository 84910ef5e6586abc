#pragma once

#include "scenario/scenario.hpp"

namespace weft {

/// Checks what credits and a subnet manager need of the whole fabric, shares out the virtual
/// lanes, and has the manager compute the first routes.
void set_up_subnet(Scenario& scenario);

}  // namespace weft
