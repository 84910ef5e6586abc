// Declares the keys of a scenario, and prints them for editors and for the manual.
#pragma once

#include <string>
#include "core/param.hpp"
#include "wire/catalog.hpp"
#include "workload/job_kinds.hpp"

namespace weft {

/// Every key of a scenario, given the algorithms that it may name.
Param scenario_schema(const Catalog& catalog);

/// The scenario's keys as a JSON Schema of draft 2020-12, for editors.
std::string json_schema(const Param& scenario);

/// The scenario reference, as Markdown.
std::string reference_page(const Param& schema);

}  // namespace weft
