// Writes a scenario's packets as the frames that a tap on the link would see.
#pragma once

#include "io/pcap_writer.hpp"
#include "packet/frames/frame.hpp"
#include "scenario/scenario.hpp"

namespace weft {

class CaptureFile {
 public:
  CaptureFile(std::ostream& out, const Scenario& scenario);

  /// `packet.at` and `packet.port` say when and where it arrives.
  void add(const Packet& packet, const Extension& extension, NodeId from, PortId from_port,
           NodeId to);

 private:
  const Scenario& scenario_;
  FrameStyle style_;
  PcapWriter writer_;
  ByteString frame_;
};

}  // namespace weft
