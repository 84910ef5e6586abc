// What the writer and the reader of frames agree on. docs/results.md lists the fields.
#pragma once

#include "wire/packet.hpp"

namespace weft::layout {

inline constexpr std::size_t kEthernet = 14;
inline constexpr std::size_t kIpv4 = 20;
inline constexpr std::size_t kIpv6 = 40;
inline constexpr std::size_t kUdp = 8;
inline constexpr std::size_t kBth = 12;
inline constexpr std::size_t kReth = 16;
inline constexpr std::size_t kMeth = 4;
inline constexpr std::size_t kAeth = 4;
inline constexpr std::size_t kCnpPadding = 16;
inline constexpr std::size_t kIcrc = 4;
inline constexpr std::size_t kShortestFrame = 60;

/// host0 is 10.0.0.1, or fd00::1.
inline constexpr std::uint32_t kFirstIpv4 = 0x0a000001;
inline constexpr std::uint32_t kFirstIpv6 = 1;
/// Queue pairs 0 to 2 belong to management.
inline constexpr std::uint32_t kFirstQueuePair = 0x100;
/// UDP source ports from here up hold the low bits of the entropy.
inline constexpr std::uint32_t kFirstSourcePort = 0xc000;
inline constexpr int kSourcePortBits = 14;

inline std::uint32_t source_port(std::uint32_t entropy) {
  return (kFirstSourcePort | entropy) & 0xffff;
}
/// MRC uses the low 16 of its 20 bits.
inline std::uint32_t flow_label(std::uint32_t entropy) {
  return entropy >> kSourcePortBits & 0xffff;
}

inline constexpr unsigned kCongestionExperienced = 3;
inline constexpr unsigned kBackwardNotification = 0x40;
inline constexpr unsigned kAckRequested = 0x80;
inline constexpr unsigned kRetransmitted = 0x20;

/// MRC's are RoCE's with the top two bits set.
enum Opcode : std::uint8_t {
  kWriteFirst = 0x06,
  kWriteMiddle = 0x07,
  kWriteLast = 0x08,
  kWriteOnly = 0x0a,
  kAcknowledge = 0x11,
  kCnp = 0x81,
  kMrc = 0xc0,
  kMrcSack = 0xdc,
  kMrcNack = 0xdd,
  kMrcProbe = 0xde,
};

inline bool is_mrc(const Packet& packet) { return packet.has(Packet::kTrimmable); }

inline bool is_write(const Packet& packet) {
  return packet.kind == PacketKind::data || packet.kind == PacketKind::trimmed;
}

inline bool has_sack(const Packet& packet) {
  return packet.kind == PacketKind::ack && is_mrc(packet);
}

/// A SACK, NACK or reliability probe.
inline bool is_mrc_control(const Packet& packet) {
  return is_mrc(packet) && !is_write(packet) && packet.kind != PacketKind::cnp;
}

/// weft's ACK names the first packet that is missing, and a frame the last that arrived in order.
inline std::uint32_t psn_offset(const Packet& packet) {
  return packet.kind == PacketKind::ack ? 1 : 0;
}

/// The flags that a reader takes from the IP header and the BTH.
inline std::uint16_t flags_in_frame(const Packet& packet) {
  if (!packet.end_to_end()) return 0;
  if (is_mrc_control(packet) && !packet.is_request()) return Packet::kAckRequest;
  return Packet::kAckRequest | Packet::kMarked | (is_write(packet) ? Packet::kLast : 0);
}

}  // namespace weft::layout
