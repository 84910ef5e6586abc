// Finds the settings that deserve a warning.
#pragma once

#include "scenario/scenario.hpp"

namespace weft {

/// Settings that are valid, but would hurt on a real fabric too.
std::vector<std::string> find_warnings(const Scenario& scenario);

}  // namespace weft
