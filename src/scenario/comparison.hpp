#pragma once

#include "core/param.hpp"

namespace weft {

Param cost_param();
Param variants_param();

}  // namespace weft
