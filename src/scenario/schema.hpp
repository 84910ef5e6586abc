#pragma once

#include "core/param.hpp"
#include "wire/catalog.hpp"
#include "workload/job_kinds.hpp"

namespace weft {

Catalog builtin_catalog();

/// Every key of a scenario, given the algorithms that it may name.
Param scenario_schema(const Catalog& catalog);

}  // namespace weft
