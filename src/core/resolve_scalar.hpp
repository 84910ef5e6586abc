#pragma once

#include <string>

#include "core/param.hpp"
#include "core/value.hpp"

namespace weft {

/// Gives one written value the type that `param` declares. Throws BadText.
Value resolve_scalar(const Value& written, const Param& param);

/// Such as "1Mbps to 100Tbps". Empty where the type has no range.
std::string range_text(const Param& param);

}  // namespace weft
