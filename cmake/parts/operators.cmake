# utfcpp checks that text is UTF-8, and libcurl asks Prometheus for counters.
find_path(UTFCPP_INCLUDE_DIR utf8cpp/utf8.h REQUIRED)
target_include_directories(weft_lib SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
find_library(CURL_LIBRARY curl REQUIRED)
target_link_libraries(weft_lib PRIVATE ${CURL_LIBRARY})
