#pragma once

#include <string>

#include "core/param.hpp"

namespace weft {

/// The scenario's keys as a JSON Schema of draft 2020-12, for editors.
std::string json_schema(const Param& scenario);

}  // namespace weft
