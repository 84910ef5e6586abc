# xxHash checks carried files. protozero and zlib read Chakra traces.
find_package(ZLIB REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
target_include_directories(weft_lib SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(weft_lib PRIVATE ZLIB::ZLIB ${XXHASH_LIBRARY})
