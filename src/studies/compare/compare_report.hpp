// What `weft compare` reports.
#pragma once

#include <iosfwd>

#include <string>
#include <vector>
#include "io/json.hpp"
#include "report/document.hpp"
#include "studies/compare/compare.hpp"

namespace weft {

report::Document compare_document(const Comparison& comparison);
Json compare_json(const Comparison& comparison);
/// A line for each row and seed.
void write_runs_csv(std::ostream& out, const Comparison& comparison);

report::Verdict comparison_verdict(const Comparison& comparison);

/// What else than the varied settings may explain the rows' differences.
std::vector<std::string> comparison_notes(const Comparison& comparison);

/// Whether the slowdown that is priced for each day is not that of the runs as they went.
bool recurring_differs(const Comparison& comparison);

std::string nic_rate_text(Rate rate);

}  // namespace weft
