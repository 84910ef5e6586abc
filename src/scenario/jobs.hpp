// Builds the jobs of a scenario, and checks them against its fabric and the limits.
#pragma once

#include "scenario/scenario.hpp"

namespace weft {

/// Builds and checks the jobs of a scenario whose fabric is in place.
std::vector<Job> make_jobs(const Scenario& scenario, const Param& nic_param, const Catalog& catalog,
                           const JobFiles& files);

}  // namespace weft
