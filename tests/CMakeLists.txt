find_package(GTest REQUIRED)
# The system's own Python is the one that sees the packages of scripts/packages.txt.
find_program(WEFT_PYTHON python3 HINTS /usr/bin REQUIRED)
include(GoogleTest)

foreach(suite unit network)
  file(GLOB suite_sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  add_executable(${suite}_tests ${suite_sources})
  set_target_properties(${suite}_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${suite}_tests PRIVATE .)
  target_compile_options(${suite}_tests PRIVATE -O0)  # the time goes in the library
  target_link_libraries(${suite}_tests PRIVATE weft_lib GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${suite}_tests PROPERTIES TIMEOUT 300)
endforeach()

find_library(SIMGRID_LIBRARY simgrid REQUIRED)
add_executable(simgrid_tests simgrid/solver_test.cpp)
target_compile_options(simgrid_tests PRIVATE -O0)
target_link_libraries(simgrid_tests PRIVATE weft_lib GTest::gtest_main ${SIMGRID_LIBRARY})
add_test(NAME simgrid.solver COMMAND simgrid_tests)

file(GLOB random_sources CONFIGURE_DEPENDS random/*.cpp)
add_executable(random_scenarios ${random_sources})
set_target_properties(random_scenarios PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(random_scenarios PRIVATE -O1)
target_link_libraries(random_scenarios PRIVATE weft_lib)
add_test(NAME random.quick COMMAND random_scenarios 0 300 ${PROJECT_BINARY_DIR}/random)

file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS cli_tests)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME cli.${name} COMMAND ${WEFT_PYTHON} -B ${script})
  set_tests_properties(cli.${name} PROPERTIES ENVIRONMENT "WEFT=$<TARGET_FILE:weft>" TIMEOUT 600)
endforeach()
