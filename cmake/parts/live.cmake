# Frames take their checksums from zlib, and captures are written by libpcap.
find_package(ZLIB REQUIRED)
find_library(PCAP_LIBRARY pcap REQUIRED)
target_link_libraries(weft_lib PRIVATE ZLIB::ZLIB ${PCAP_LIBRARY})
