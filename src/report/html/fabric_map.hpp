#pragma once

#include "diagnosis/diagnosis.hpp"
#include "report/html/page.hpp"

namespace weft::html {

/// The fabric over time, with the findings ringed and `marks` along the slider. It is empty if the
/// telemetry has nothing to colour it by. Unless `timed`, it has no slider.
Section fabric_section(const Telemetry& telemetry, const Diagnosis& diagnosis,
                       const std::vector<Mark>& marks, bool timed = true);

}  // namespace weft::html
