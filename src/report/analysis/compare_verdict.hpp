#pragma once

#include <string>
#include <vector>

#include "analysis/compare.hpp"
#include "report/html/page.hpp"

/// What a comparison comes to, in words.
namespace weft {

html::Verdict comparison_verdict(const Comparison& comparison);

/// What else than the varied settings may explain the rows' differences.
std::vector<std::string> comparison_notes(const Comparison& comparison);

/// Whether the slowdown that is priced for each day is not that of the runs as they went.
bool recurring_differs(const Comparison& comparison);

std::string nic_rate_text(Rate rate);

}  // namespace weft
