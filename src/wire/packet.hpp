// The packet, as switches, NICs and plug-ins see it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/ids.hpp"
#include "core/units.hpp"

namespace weft {

/// A packet sequence number. Packets carry its low 32 bits.
using Psn = std::int64_t;

/// The sequence number nearest to `near` that has these low bits.
constexpr Psn unwrap(std::uint32_t low_bits, Psn near) {
  return near + static_cast<std::int32_t>(low_bits - static_cast<std::uint32_t>(near));
}

/// The top two bits order messages that reach a node at the same time.
enum class PacketKind : std::uint8_t {
  // From host to host, in a lane.
  data = 0x00,
  probe,  ///< draws an ACK, and has no sequence number
  // From host to host, ahead of every lane.
  trimmed = 0x10,  ///< the header of a data packet whose payload a switch cut off
  ack,
  nak,
  cnp,
  // Over one link. A pause has the paused lanes, as bits, in `signal`.
  pause = 0x40,
  note,
  credit,  ///< returns `signal` blocks to `lane`
  // From host to host within a server, past the NICs. `port` is the sender's place in the server.
  nvlink = 0x80,
  // To a host, from the job named in `port`. A release has its flow in `signal`.
  begin_job = 0xc0,
  release_flow,
};

/// One cache line, copied from node to node.
struct alignas(64) Packet {
  enum Flag : std::uint16_t {
    kLast = 1 << 0,  ///< ends a message
    kAckRequest = 1 << 1,
    kMarked = 1 << 2,  ///< congestion experienced; on an ACK, the echo of that
    kResent = 1 << 3,
    kSprayable = 1 << 4,  ///< both NICs tolerate reordering
    kTraced = 1 << 5,
    kProbe = 1 << 6,   ///< measures the path; always draws an ACK
    kHooked = 1 << 7,  ///< switches show it to the congestion control `hook`
    kTenant = 1 << 8,  ///< travels in a tunnel between switches
    kKernel = 1 << 9,  ///< passes a kernel when it arrives
    kTrimmed = 1 << 10,
    kTrimmable = 1 << 11,
    kLastHop = 1 << 12,   ///< it was trimmed at the receiver's own link
    kEmpty = 1 << 13,     ///< a probe without data, or its reply
    kCredited = 1 << 14,  ///< needs credits on every link
    /// What a reply keeps of the packet that drew it.
    kEchoed =
        kMarked | kResent | kProbe | kTenant | kKernel | kTrimmed | kTrimmable | kLastHop | kEmpty,
  };

  static constexpr std::uint8_t kNoHook = 0xff;

  /// Which of 64 packets have arrived, from `offset` beyond the first gap.
  struct Sack {
    std::int64_t offset = 0;
    std::uint64_t bits = 0;
  };

  Time at;       ///< when it leaves the receiving node's pipeline
  Time sent_at;  ///< when the data left its NIC; replies echo it
  HostId src = 0;
  HostId dst = 0;
  std::uint32_t connection = 0;  ///< the queue pair's number at the data's sender
  std::uint32_t stream = 0;      ///< names the connection to the receiving program
  std::uint32_t entropy = 0;     ///< stands for the five-tuple
  std::uint32_t psn = 0;
  std::uint32_t extension = 0;  ///< a handle to an Extension, or 0
  std::uint32_t signal = 0;     ///< free for the congestion control; replies echo it
  std::uint32_t count = 0;      ///< bytes sent on this path so far; replies echo it
  PortId port = 0;              ///< where it arrives
  std::uint16_t wire_bytes = 0;
  JobId job = 0;
  std::uint16_t flags = 0;
  PacketKind kind = PacketKind::data;
  Lane lane = 0;
  std::uint8_t path = 0;  ///< which of the connection's paths the data took
  std::uint8_t hook = kNoHook;

  Bytes size() const { return Bytes(wire_bytes); }
  void resize(Bytes size) { wire_bytes = static_cast<std::uint16_t>(size.count()); }
  bool has(Flag flag) const { return (flags & flag) != 0; }
  void set(Flag flag) { flags |= flag; }

  // A selective transport's replies need no stream, count or job, so a SACK takes their place.
  Sack sack() const { return {job, std::uint64_t{stream} << 32 | count}; }
  void set_sack(const Sack& sack) {
    job = static_cast<JobId>(sack.offset);
    stream = static_cast<std::uint32_t>(sack.bits >> 32);
    count = static_cast<std::uint32_t>(sack.bits);
  }

  bool in_lane() const { return kind < PacketKind::trimmed; }
  /// From a connection's sender to its receiver.
  bool is_request() const { return kind < PacketKind::ack; }
  bool end_to_end() const { return kind < PacketKind::pause; }
  unsigned precedence() const { return static_cast<unsigned>(kind) >> 6; }
};
static_assert(sizeof(Packet) == 64);

/// Where a packet's payload belongs.
struct Address {
  std::int64_t message = 0;  ///< counted per connection
  Bytes offset;
  Bytes message_size;
};

/// What few packets need beyond the fixed head.
struct Extension {
  Address address;
  std::vector<std::byte> payload;
  std::vector<std::byte> header;  ///< the congestion control's own; replies take it back

  void clear() {
    address = {};
    payload.clear();
    header.clear();
  }
  /// For another process of the same run.
  template <class Archive>
  void serialize(Archive& archive) {
    archive(address, payload, header);
  }
};

}  // namespace weft
