# The parsers' fuzz targets. `make fuzz` gives them to libFuzzer, and the tests replay their seeds.
option(WEFT_FUZZ "Build the fuzzer, which needs clang" OFF)
set(fuzz_targets tests/fuzz/scratch.cpp tests/fuzz/targets.cpp)

if(WEFT_FUZZ)
  add_executable(fuzz tests/fuzz/libfuzzer.cpp ${fuzz_targets} ${sources}
                      ${PROJECT_BINARY_DIR}/report_assets.cpp)
  set_target_properties(fuzz PROPERTIES UNITY_BUILD_MODE GROUP)
  set(sanitizers -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(fuzz PRIVATE -O1 -gline-tables-only ${sanitizers})
  target_compile_definitions(fuzz PRIVATE _GLIBCXX_ASSERTIONS)
  target_include_directories(fuzz PRIVATE src)
  target_link_options(fuzz PRIVATE ${sanitizers})
  target_link_libraries(fuzz PRIVATE $<TARGET_PROPERTY:weft_lib,LINK_LIBRARIES>)
endif()

if(WEFT_TESTS)
  add_executable(fuzz_replay tests/fuzz/replay.cpp tests/fuzz/libfuzzer.cpp ${fuzz_targets})
  target_compile_options(fuzz_replay PRIVATE -O1)
  target_compile_definitions(fuzz_replay
                             PRIVATE WEFT_FUZZ_SEEDS="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds")
  target_link_libraries(fuzz_replay PRIVATE weft_lib)
  enable_testing()
  add_test(NAME fuzz.seeds COMMAND fuzz_replay)
endif()
