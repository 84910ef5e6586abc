#pragma once

#include "diagnosis/diagnosis.hpp"
#include "report/html/page.hpp"

namespace weft::html {

/// The fabric over time, with the findings ringed and `marks` along the slider. It is empty if the
/// telemetry has nothing to colour it by.
Section fabric_section(const Telemetry& telemetry, const Diagnosis& diagnosis,
                       const std::vector<Mark>& marks);

}  // namespace weft::html
