// What `weft design` reports.
#pragma once

#include <iosfwd>

#include "io/json.hpp"
#include "report/document.hpp"
#include "studies/design/design.hpp"

namespace weft {

inline constexpr const char* kDesignsColumns =
    "design,best,layout,tiers,planes,switches,cables,optics,dollars,watts,time_us,margin,slowdown,"
    "fabric_per_day,slowdown_per_day,dollars_per_day";

report::Document design_document(const DesignStudy& study, double within);
Json design_json(const DesignStudy& study, double within);
void write_designs_csv(std::ostream& out, const DesignStudy& study);

}  // namespace weft
