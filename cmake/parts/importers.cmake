# Graphviz reads DOT cabling files.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CGRAPH REQUIRED IMPORTED_TARGET libcgraph)
target_link_libraries(weft_lib PRIVATE PkgConfig::CGRAPH)
