#include "packet/frames/datagram.hpp"

#include <algorithm>
#include <array>

#include "core/limits.hpp"
#include "packet/frames/layout.hpp"
#include "packet/frames/mrc_headers.hpp"

namespace weft {
namespace {

constexpr std::uint32_t kMagic = 0x57454654;  // "WEFT"
constexpr unsigned kDatagramVersion = 1;
constexpr unsigned kHasExtension = 1;
constexpr unsigned kHasRealPayload = 2;

void write_extension_header(OctetWriter& out, const FrameContent& content) {
  const Packet& packet = content.packet;
  const Extension* extension = content.extension;
  const bool psn_has_high_byte = packet.end_to_end() && packet.kind != PacketKind::cnp;
  const bool sack = layout::has_sack(packet);
  out.put<4>(kMagic);
  out.put<1>(kDatagramVersion);
  out.put<1>(packet.kind);
  out.put<2>(packet.flags & ~layout::flags_in_frame(packet));
  out.put<8>(packet.at.count());
  out.put<8>(packet.sent_at.count());
  out.put<4>(sack ? 0 : packet.stream);
  out.put<4>(sack ? 0 : packet.count);
  out.put<2>(sack ? 0 : packet.job);
  out.put<2>(packet.wire_bytes);
  out.put<4>(packet.kind == PacketKind::pause ? 0 : packet.signal);
  out.put<3>(packet.entropy >> layout::kSourcePortBits);
  out.put<1>(psn_has_high_byte ? (packet.psn - layout::psn_offset(packet)) >> 24 : 0);
  out.put<1>(packet.lane);
  out.put<1>(packet.path);
  out.put<1>(packet.hook);
  if (extension == nullptr) return out.put<1>(0);
  out.put<1>(kHasExtension | (extension->payload.empty() ? 0 : kHasRealPayload));
  out.put<8>(extension->address.message);
  out.put<8>(extension->address.offset.count());
  out.put<8>(extension->address.message_size.count());
  out.put<2>(extension->header.size());
  out.append(extension->header);
}

/// Picks out the fields that make the packet. Whether the rest is right is not its concern.
class DatagramReader {
 public:
  DatagramReader(std::span<const std::byte> bytes, const FrameStyle& style, Arrival& arrival)
      : in_(bytes), style_(style), arrival_(arrival), packet_(arrival.packet) {}

  /// Gives the size of the payload, or nothing if the bytes ran out.
  std::optional<Bytes> read() {
    const bool has_real_payload = (extension_header() & kHasRealPayload) != 0;
    in_.take(layout::kEthernet);
    std::span<const std::byte> payload;
    if (packet_.kind == PacketKind::pause) {
      pause();
    } else if (!packet_.end_to_end()) {
      packet_.psn = in_.get<4>();
    } else {
      const unsigned ecn = layout::is_mrc(packet_) ? ipv6() : ipv4();
      if (ecn == layout::kCongestionExperienced) packet_.set(Packet::kMarked);
      payload = transport();
    }
    if (has_real_payload && arrival_.extension) {
      arrival_.extension->payload.assign(payload.begin(), payload.end());
    }
    return in_.overran() ? std::nullopt : std::optional(Bytes(std::ssize(payload)));
  }

 private:
  unsigned extension_header() {
    in_.take(5);
    packet_.kind = in_.get<1, PacketKind>();
    packet_.flags = in_.get<2, std::uint16_t>();
    packet_.at = Time(in_.get<8, std::int64_t>());
    packet_.sent_at = Time(in_.get<8, std::int64_t>());
    packet_.stream = in_.get<4>();
    packet_.count = in_.get<4>();
    packet_.job = in_.get<2, JobId>();
    packet_.wire_bytes = in_.get<2, std::uint16_t>();
    packet_.signal = in_.get<4>();
    packet_.entropy = in_.get<3>() << layout::kSourcePortBits;
    packet_.psn = in_.get<1>() << 24;
    packet_.lane = in_.get<1, Lane>();
    packet_.path = in_.get<1, std::uint8_t>();
    packet_.hook = in_.get<1, std::uint8_t>();
    const unsigned contents = in_.get<1>();
    if ((contents & kHasExtension) == 0) return contents;
    Extension& extension = arrival_.extension.emplace();
    extension.address.message = in_.get<8, std::int64_t>();
    extension.address.offset = Bytes(in_.get<8, std::int64_t>());
    extension.address.message_size = Bytes(in_.get<8, std::int64_t>());
    const std::span<const std::byte> header = in_.take(in_.get<2>());
    extension.header.assign(header.begin(), header.end());
    return contents;
  }

  void pause() {
    in_.take(4);
    std::array<unsigned, kPriorities> quanta{};
    for (unsigned& time : quanta) time = in_.get<2>();
    for (std::size_t lane = 0; lane < style_.priorities.size(); ++lane) {
      if (quanta.at(static_cast<std::size_t>(style_.priorities[lane])) != 0) {
        packet_.signal |= 1U << lane;
      }
    }
  }

  /// These two give the ECN field.
  unsigned ipv4() {
    const unsigned ecn = in_.get<2>() & 3;
    in_.take(10);
    packet_.src = in_.get<4>() - layout::kFirstIpv4;
    packet_.dst = in_.get<4>() - layout::kFirstIpv4;
    return ecn;
  }
  unsigned ipv6() {
    if (style_.segment_routed) in_.take(layout::kIpv6);
    const unsigned ecn = in_.get<4>() >> 20 & 3;
    in_.take(4);
    for (HostId* host : {&packet_.src, &packet_.dst}) {
      in_.take(12);
      *host = in_.get<4>() - layout::kFirstIpv6;
    }
    return ecn;
  }

  std::span<const std::byte> transport() {
    packet_.entropy |= in_.get<2>() & ~layout::kFirstSourcePort;
    in_.take(2);
    const std::size_t length = in_.get<2>();
    in_.take(2);
    const unsigned opcode = in_.get<1>();
    const std::size_t padding = in_.get<1>() >> 4 & 3;
    in_.take(2);
    if ((in_.get<1>() & layout::kBackwardNotification) != 0) packet_.set(Packet::kMarked);
    packet_.connection = in_.get<3>() - layout::kFirstQueuePair;
    if ((in_.get<1>() & layout::kAckRequested) != 0) packet_.set(Packet::kAckRequest);
    std::uint32_t psn = in_.get<3>();
    if (layout::has_sack(packet_)) psn = read_sack_header(in_, packet_);
    packet_.psn = (packet_.psn | psn) + layout::psn_offset(packet_);
    if (!layout::is_write(packet_)) return {};

    const unsigned position = opcode & ~unsigned{layout::kMrc};
    if (position == layout::kWriteLast || position == layout::kWriteOnly) {
      packet_.set(Packet::kLast);
    }
    const bool first = position == layout::kWriteFirst || position == layout::kWriteOnly;
    const std::size_t headers =
        layout::is_mrc(packet_) ? layout::kMeth + layout::kReth : (first ? layout::kReth : 0);
    in_.take(headers);
    // A length that is too short wraps round to one that is far too long.
    return in_.take(length - layout::kUdp - layout::kBth - headers - padding - layout::kIcrc);
  }

  OctetReader in_;
  const FrameStyle& style_;
  Arrival& arrival_;
  Packet& packet_;
};

bool are_possible(const SackCounts& counts) {
  return counts.out_of_order >= 0 && counts.received >= 0_B && counts.received < Bytes::max() / 2;
}

bool lies_in_its_message(const Extension& extension) {
  const auto& [message, offset, size] = extension.address;
  const Bytes most = extension.payload.empty() ? limits::kMessageSize : limits::kVerifiedBytes;
  return message >= 0 && size >= 0_B && size <= most && offset >= 0_B &&
         offset <= size - Bytes(std::ssize(extension.payload));
}

}  // namespace

std::span<const std::byte> DatagramCodec::encode(const FrameContent& content, const Hop& hop) {
  bytes_.clear();
  OctetWriter out(bytes_);
  write_extension_header(out, content);
  write_frame(bytes_, content, hop, style_);
  out.put<4>(frame_crc(bytes_));
  return bytes_;
}

/// Writing the packet again checks every constant, length and checksum at one stroke.
std::optional<Arrival> DatagramCodec::decode(std::span<const std::byte> datagram, const Hop& hop) {
  Arrival arrival;
  const std::optional<Bytes> payload = DatagramReader(datagram, style_, arrival).read();
  if (!payload || !is_possible(arrival, *payload)) return std::nullopt;
  const Extension* extension = arrival.extension ? &*arrival.extension : nullptr;
  if (!std::ranges::equal(encode({arrival.packet, extension, *payload}, hop), datagram)) {
    return std::nullopt;
  }
  arrival.packet.port = hop.to_port;
  return arrival;
}

/// Nodes index their tables by these fields without a look.
bool DatagramCodec::is_possible(const Arrival& arrival, Bytes payload) const {
  constexpr std::array kKinds = {PacketKind::data,  PacketKind::probe, PacketKind::trimmed,
                                 PacketKind::ack,   PacketKind::nak,   PacketKind::cnp,
                                 PacketKind::pause, PacketKind::note};
  const Packet& packet = arrival.packet;
  if (std::ranges::count(kKinds, packet.kind) == 0 || packet.sent_at < Time{} ||
      packet.at < packet.sent_at || packet.at > limits::kHorizon ||
      packet.lane >= style_.priorities.size() || packet.has(Packet::kCredited) ||
      packet.has(Packet::kTraced) || (payload > 0_B && packet.kind != PacketKind::data)) {
    return false;
  }
  if (!packet.end_to_end()) return !arrival.extension;
  if (packet.src >= hosts_ || packet.dst >= hosts_ || packet.connection >= limits::kFlows ||
      (packet.is_request() && packet.job >= jobs_)) {
    return false;
  }
  if (!arrival.extension) return true;
  return layout::has_sack(packet) ? are_possible(SackCounts::from(arrival.extension->address))
                                  : lies_in_its_message(*arrival.extension);
}

}  // namespace weft
