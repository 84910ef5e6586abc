// A fabric's parts, prices and power, for `check` and for the studies.
#pragma once

#include "io/json.hpp"
#include "report/document.hpp"
#include "scenario/parts.hpp"

namespace weft {

Json parts_json(const Parts& parts);

/// "48 switches, 1,024 NICs, 2,048 cables and 4,096 optics"
std::string parts_text(const Parts& parts);
/// "$7.68M", or "$95,000" below a million.
std::string price_text(double dollars);
std::string power_text(double watts);
/// Whose prices they are, and how they become a cost for each day.
std::string price_basis_text(const Parts& parts);

report::Table parts_table(const Parts& parts);
report::Chart parts_chart(const Parts& parts);

/// The page of `weft check`.
report::Document parts_document(const Scenario& scenario);

}  // namespace weft
