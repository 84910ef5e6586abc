find_package(cereal REQUIRED)
find_library(HIGHWAY_LIBRARY hwy REQUIRED)
find_library(HIGHWAY_SORT_LIBRARY hwy_contrib REQUIRED)
target_link_libraries(weft_lib PRIVATE cereal::cereal ${HIGHWAY_SORT_LIBRARY} ${HIGHWAY_LIBRARY})
