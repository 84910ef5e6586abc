// The files of assets/, and Chart.js, which cmake/parts/report.cmake builds into the program.
#pragma once

#include <string_view>

namespace weft::report {

extern const std::string_view kPageTemplate;
extern const std::string_view kStyles;
extern const std::string_view kChartLibrary;
extern const std::string_view kScripts;

}  // namespace weft::report
