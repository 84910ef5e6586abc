#pragma once

#include <iosfwd>
#include <string>

#include "analysis/compare.hpp"
#include "report/html/page.hpp"

namespace weft {

std::string compare_text(const Comparison& comparison);
html::Page compare_page(const Comparison& comparison);

std::string compare_json(const Comparison& comparison);
/// A line for each row and seed.
void write_runs_csv(std::ostream& out, const Comparison& comparison);

}  // namespace weft
