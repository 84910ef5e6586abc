#pragma once

#include <string>

#include "core/param.hpp"

namespace weft {

/// The scenario reference, as Markdown.
std::string reference_page(const Param& schema);

}  // namespace weft
