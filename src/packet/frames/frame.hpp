// Packets as the Ethernet frames that real equipment would send.
#pragma once

#include "packet/frames/octets.hpp"
#include "wire/packet.hpp"

namespace weft {

/// One direction of a link. The two ends give a frame its MAC addresses.
struct Hop {
  NodeId from = 0;
  PortId from_port = 0;
  NodeId to = 0;
  PortId to_port = 0;
};

/// What all frames of one fabric share.
struct FrameStyle {
  std::vector<int> priorities;  ///< by lane
  bool segment_routed = false;  ///< MRC's packets have an outer IPv6 header
};

struct FrameContent {
  const Packet& packet;
  const Extension* extension = nullptr;
  Bytes payload;  ///< zeros stand in if the extension has no real bytes
};

/// Appends the frame, without preamble or FCS.
void write_frame(ByteString& out, const FrameContent& content, const Hop& hop,
                 const FrameStyle& style);

/// A VXLAN tunnel between two leaves.
struct Tunnel {
  NodeId from = 0;
  NodeId to = 0;
  std::uint32_t network = 0;
};

/// The same within a tunnel.
void write_tunnelled_frame(ByteString& out, const FrameContent& content, const Hop& hop,
                           const FrameStyle& style, const Tunnel& tunnel);

/// The CRC of Ethernet and of the ICRC. `before` continues an earlier one.
std::uint32_t frame_crc(std::span<const std::byte> bytes, std::uint32_t before = 0);

}  // namespace weft
