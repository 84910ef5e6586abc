// What `weft lab` reports.
#pragma once

#include "io/json.hpp"
#include "report/document.hpp"
#include "studies/lab/lab.hpp"

namespace weft {

report::Document lab_document(const FabricUnderTest& fabric, const LabReport& report);
Json lab_json(const FabricUnderTest& fabric, const LabReport& report);

}  // namespace weft
