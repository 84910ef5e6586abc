#pragma once

#include <string_view>

/// The files of assets/, and Chart.js, which cmake/parts/report.cmake builds into the program.
namespace weft::html {

extern const std::string_view kPageTemplate;
extern const std::string_view kStyles;
extern const std::string_view kChartLibrary;
extern const std::string_view kScripts;

}  // namespace weft::html
