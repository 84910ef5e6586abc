// The JSON that a page's script draws from.
#pragma once

#include "io/json.hpp"
#include "report/chart.hpp"

namespace weft::report {

/// Safe inside a <script> element, with numbers to six digits and text as `printable` gives it.
std::string script_text(Json data);

Json chart_json(const Chart& chart);
Json skips_json(const std::vector<Skip>& skips);
Json marks_json(const std::vector<Mark>& marks);

}  // namespace weft::report
