#pragma once

#include <string>

#include "analysis/lab/lab.hpp"
#include "report/html/page.hpp"

namespace weft {

std::string lab_text(const Bench& bench, const LabReport& report);
html::Page lab_page(const Bench& bench, const LabReport& report);
std::string lab_json(const Bench& bench, const LabReport& report);

/// Every limit of a test, in words.
std::string criterion_text(const LabOutcome& test);

}  // namespace weft
