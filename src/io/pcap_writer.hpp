// Writes frames into a pcap file.
#pragma once

#include <cstddef>
#include <cstdio>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>

#include "core/units.hpp"

struct pcap;
struct pcap_dumper;

namespace weft {

/// Writes Ethernet frames to a stream as a pcap file, with times in nanoseconds.
class PcapWriter {
 public:
  explicit PcapWriter(std::ostream& out);

  void add(Time at, std::span<const std::byte> frame);

  /// How such a file starts. Its snapshot length tells it from another program's.
  static std::string signature();

 private:
  std::unique_ptr<pcap, void (*)(pcap*)> capture_;
  std::unique_ptr<pcap_dumper, void (*)(pcap_dumper*)> dumper_;
};

}  // namespace weft
