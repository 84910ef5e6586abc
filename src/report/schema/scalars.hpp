#pragma once

#include "core/param.hpp"
#include "report/json_document.hpp"

namespace weft {

/// What a key that holds no further keys accepts. It follows `resolve_scalar`.
Json scalar_schema(const Param& param);

/// A value as a YAML parser would read it: a number, a boolean or text.
Json yaml_scalar(const std::string& text);

}  // namespace weft
