# weft tune searches with NLopt.
find_library(NLOPT_LIBRARY nlopt REQUIRED)
target_link_libraries(weft_lib PRIVATE ${NLOPT_LIBRARY})
