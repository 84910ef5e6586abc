// Writes a shape as a change to a scenario's `topology`.
#pragma once

#include "scenario/changes.hpp"
#include "scenario/scenario.hpp"
#include "studies/design/shapes.hpp"

namespace weft {

/// What turns `written` into `planes` copies of this shape, with every link at `rate`. It keeps the
/// kind of server and the cables' lengths, but for copper from a rack's servers to their own leaf.
Value topology_change(const Scenario& written, const FabricShape& shape, std::int64_t servers,
                      std::int64_t planes, Rate rate);

}  // namespace weft
