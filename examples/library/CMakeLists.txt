# A program and a plug-in, built against an installed weft:
#
#   cmake -S examples/library -B build-library -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build build-library
cmake_minimum_required(VERSION 3.22)
project(weft_user LANGUAGES CXX)

find_package(weft 0.1 REQUIRED)

add_executable(report report.cpp)
target_link_libraries(report PRIVATE weft::weft)

add_library(delay-cap MODULE ../plugins/delay-cap.cpp)
target_link_libraries(delay-cap PRIVATE weft::plugin)
