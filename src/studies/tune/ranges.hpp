// Where `tune` looks. docs/tune.md lists these.
#pragma once

#include <map>
#include <string>

#include "studies/tune/knobs.hpp"

namespace weft {

using KnobRanges = std::map<std::string, Knob::Range>;

/// Empty for a control that has none.
KnobRanges control_ranges(const std::string& control, Rate line_rate);
KnobRanges ecn_ranges(Bytes pool, Rate port_rate);

/// False for a control that takes no notice of `switch.ecn`.
bool hears_ecn(const std::string& control);

}  // namespace weft
