# report.html opens offline, so its template, styles and scripts are built into the program.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)
target_include_directories(weft_lib SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})

# Sets `variable` to the text of the files, one after another.
function(read_assets variable)
  set(joined "")
  foreach(path IN LISTS ARGN)
    get_filename_component(path ${path} ABSOLUTE
                           BASE_DIR ${PROJECT_SOURCE_DIR}/src/report/html/assets)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(APPEND joined "${text}")
  endforeach()
  set(${variable} "${joined}" PARENT_SCOPE)
endfunction()

read_assets(page_template page.mustache)
read_assets(page_styles page.css map.css)
read_assets(chart_library ${CHART_JS})  # it starts with its licence notice
read_assets(page_scripts units.js chart_overlays.js charts.js
            map_layers.js map_geometry.js map_painter.js map_details.js map_search.js map.js
            saving.js start.js)
configure_file(src/report/html/assets.cpp.in report_assets.cpp @ONLY)
target_sources(weft_lib PRIVATE ${PROJECT_BINARY_DIR}/report_assets.cpp)
