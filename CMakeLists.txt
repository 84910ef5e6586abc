cmake_minimum_required(VERSION 3.22)
project(weft VERSION 0.1.0 LANGUAGES CXX)

option(WEFT_TESTS "Build the tests" OFF)
option(WEFT_WERROR "Treat warnings as errors" OFF)
option(WEFT_UNITY "Compile each folder as one unit, which is faster from scratch" ON)
option(WEFT_SIMULATOR_ONLY "Leave out what the random scenarios do not call" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD ${WEFT_UNITY})

# Fused multiply-add rounds differently, which would make results depend on the processor.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                    $<$<BOOL:${WEFT_WERROR}>:-Werror>)
# GCC 12 reports overlaps inside std::string that cannot happen (GCC bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# It also notes that passing a Packet by value differs from GCC 4.5.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-psabi>)

find_package(Boost REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_package(yaml-cpp REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
set(YAML_LIBRARY yaml-cpp)
if(TARGET yaml-cpp::yaml-cpp)  # its name from 0.8
  set(YAML_LIBRARY yaml-cpp::yaml-cpp)
endif()

# Each folder is one unit of the build. Much of a unit's time goes on headers and on templates that
# other units repeat, so the folders that hold no model take their subfolders in.
set(whole_folders "diagnosis|import|report|studies|telemetry")
# No packet or flow passes through these, and lighter optimisation halves the time to build them.
set(cold_folders "${whole_folders}|scenario|settings|weft|workload/traces")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/(cli|packet/mpi)/[^/]+$")
if(WEFT_SIMULATOR_ONLY)
  list(FILTER sources EXCLUDE REGEX "/src/(import|studies|weft)/[a-z_/0-9]+\\.cpp$")
endif()
foreach(source IN LISTS sources)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${source})
  get_filename_component(folder ${folder} DIRECTORY)
  string(REGEX REPLACE "^(${whole_folders})/.*" "\\1" folder ${folder})
  string(MAKE_C_IDENTIFIER ${folder} group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  set(unit ${PROJECT_BINARY_DIR}/CMakeFiles/weft_lib.dir/Unity/unity_${group}_cxx.cxx)
  if(folder MATCHES "^(${cold_folders})$")
    set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
  elseif(NOT folder MATCHES "^(core|flow|packet)" OR folder MATCHES "^packet/(frames|live|observers)")
    set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
  endif()
endforeach()

add_library(weft_lib STATIC ${sources})
set_target_properties(weft_lib PROPERTIES OUTPUT_NAME weft UNITY_BUILD_MODE GROUP)
target_include_directories(weft_lib PUBLIC src)
target_link_libraries(weft_lib
  PUBLIC fmt::fmt tsl::robin_map Threads::Threads
  PRIVATE Boost::headers nlohmann_json::nlohmann_json ${YAML_LIBRARY} ${CSV_LIBRARY} ${CMAKE_DL_LIBS})

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(weft ${cli_sources})
target_compile_definitions(weft PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_compile_options(weft PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(weft PRIVATE weft_lib CLI11::CLI11)
set_target_properties(weft PROPERTIES UNITY_BUILD_BATCH_SIZE 0
                                      ENABLE_EXPORTS ON)  # plug-ins call back into it

# Each finds the libraries of one part of weft.
file(GLOB parts CONFIGURE_DEPENDS cmake/parts/*.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()
include(cmake/install.cmake)

if(WEFT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  # The tests build these as a user would. This puts them under the warnings and the linter too.
  file(GLOB example_plugins CONFIGURE_DEPENDS examples/plugins/*.cpp)
  add_library(example_plugins OBJECT ${example_plugins})
  set_target_properties(example_plugins PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(example_plugins PRIVATE weft_lib)
  add_library(example_program OBJECT examples/library/report.cpp)
  target_link_libraries(example_program PRIVATE weft_lib)
endif()
