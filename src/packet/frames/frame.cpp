#include "packet/frames/frame.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>

#include "packet/frames/layout.hpp"
#include "packet/frames/mrc_headers.hpp"

namespace weft {
namespace {

constexpr unsigned kIpv4Type = 0x0800;
constexpr unsigned kIpv6Type = 0x86dd;
constexpr unsigned kMacControlType = 0x8808;
constexpr unsigned kExperimentalType = 0x88b5;
constexpr unsigned kUdpProtocol = 17;
constexpr unsigned kIpv6Protocol = 41;
constexpr unsigned kRocePort = 4791;
constexpr unsigned kVxlanPort = 4789;
constexpr unsigned kHopLimit = 64;

/// RFC 1071.
unsigned internet_checksum(std::span<const std::byte> bytes) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    sum += static_cast<std::uint64_t>(bytes[i]) << (i % 2 == 0 ? 8 : 0);
  }
  while (sum > 0xffff) sum = (sum & 0xffff) + (sum >> 16);
  return static_cast<unsigned>(~sum & 0xffff);
}

class FrameWriter {
 public:
  FrameWriter(ByteString& out, const FrameContent& content, const Hop& hop, const FrameStyle& style)
      : out_(out), packet_(content.packet), content_(content), hop_(hop), style_(style) {}

  void frame() {
    const std::size_t start = out_.size();
    if (packet_.kind == PacketKind::pause) {
      pause();
    } else if (!packet_.end_to_end()) {
      ethernet(kExperimentalType);
      out_.put<4>(packet_.psn);
    } else if (layout::is_mrc(packet_)) {
      over_ipv6();
    } else {
      over_ipv4();
    }
    out_.zeros(layout::kShortestFrame - std::min(out_.size() - start, layout::kShortestFrame));
  }

  void tunnelled(const Tunnel& tunnel) {
    constexpr std::uint32_t kFirstEndpoint = 0xac100001;  // 172.16.0.1
    constexpr std::uint32_t kHasNetwork = 0x08000000;
    ethernet(kIpv4Type);
    const std::size_t ip = begin_ipv4(kFirstEndpoint + tunnel.from, kFirstEndpoint + tunnel.to);
    const std::size_t udp = begin_udp(kVxlanPort);
    out_.put<4>(kHasNetwork);
    out_.put<4>(tunnel.network << 8);
    frame();
    out_.patch<2>(udp + 4, out_.size() - udp);
    end_ipv4(ip);
  }

 private:
  void mac(NodeId node, PortId port) {
    out_.put<1>(0x02);  // locally administered
    out_.put<3>(node);
    out_.put<2>(port);
  }
  void ethernet(unsigned type) {
    mac(hop_.to, hop_.to_port);
    mac(hop_.from, hop_.from_port);
    out_.put<2>(type);
  }

  /// IEEE 802.1Qbb. It speaks for every priority in use, as weft's pause does.
  void pause() {
    constexpr std::uint64_t kControlAddress = 0x0180c2000001;
    constexpr unsigned kClassBased = 0x0101;
    unsigned enabled = 0;
    std::array<unsigned, kPriorities> quanta{};
    for (std::size_t lane = 0; lane < style_.priorities.size(); ++lane) {
      const auto priority = static_cast<std::size_t>(style_.priorities[lane]);
      enabled |= 1U << priority;
      if ((packet_.signal >> lane & 1U) != 0) quanta.at(priority) = 0xffff;
    }
    out_.put<6>(kControlAddress);
    mac(hop_.from, hop_.from_port);
    out_.put<2>(kMacControlType);
    out_.put<2>(kClassBased);
    out_.put<2>(enabled);
    for (const unsigned time : quanta) out_.put<2>(time);
  }

  /// DSCP and ECN. Priority 3 is DSCP 26 and control traffic 48, as Cumulus Linux has them.
  unsigned traffic_class() const {
    constexpr unsigned kControl = 48;
    constexpr unsigned kTrimmed = 52;
    constexpr unsigned kEcnCapable = 2;
    if (!packet_.is_request()) return kControl << 2;
    const unsigned dscp = packet_.in_lane()
                              ? static_cast<unsigned>(style_.priorities.at(packet_.lane)) * 8 + 2
                              : kTrimmed;
    return dscp << 2 |
           (packet_.has(Packet::kMarked) ? layout::kCongestionExperienced : kEcnCapable);
  }

  std::size_t begin_ipv4(std::uint32_t source, std::uint32_t destination) {
    constexpr unsigned kDoNotFragment = 0x4000;
    const std::size_t start = out_.size();
    out_.put<1>(0x45);
    out_.put<1>(traffic_class());
    out_.zeros(4);
    out_.put<2>(kDoNotFragment);
    out_.put<1>(kHopLimit);
    out_.put<1>(kUdpProtocol);
    out_.zeros(2);
    out_.put<4>(source);
    out_.put<4>(destination);
    return start;
  }
  void end_ipv4(std::size_t start) {
    out_.patch<2>(start + 2, out_.size() - start);
    out_.patch<2>(start + 10, internet_checksum(out_.from(start).first(layout::kIpv4)));
  }

  /// All but the destination.
  std::size_t begin_ipv6(unsigned next_header) {
    const std::size_t start = out_.size();
    out_.put<4>(6U << 28 | traffic_class() << 20 | layout::flow_label(packet_.entropy));
    out_.zeros(2);
    out_.put<1>(next_header);
    out_.put<1>(kHopLimit);
    ipv6_address(packet_.src);
    return start;
  }
  void ipv6_address(HostId host) {
    out_.put<2>(0xfd00);
    out_.zeros(10);
    out_.put<4>(layout::kFirstIpv6 + host);
  }
  void end_ipv6(std::size_t start) {
    out_.patch<2>(start + 4, out_.size() - start - layout::kIpv6);
  }

  std::size_t begin_udp(unsigned port) {
    const std::size_t start = out_.size();
    out_.put<2>(layout::source_port(packet_.entropy));
    out_.put<2>(port);
    out_.zeros(4);
    return start;
  }

  void over_ipv4() {
    ethernet(kIpv4Type);
    const std::size_t ip =
        begin_ipv4(layout::kFirstIpv4 + packet_.src, layout::kFirstIpv4 + packet_.dst);
    const std::size_t udp = transport();
    end_ipv4(ip);
    seal(ip, udp);
  }

  void over_ipv6() {
    ethernet(kIpv6Type);
    const std::size_t outer = out_.size();
    if (style_.segment_routed) {
      // weft's switches read the route from the entropy, so that stands for the segments.
      constexpr std::uint32_t kLocator = 0xfcbbbb00;
      begin_ipv6(kIpv6Protocol);
      out_.put<4>(kLocator);
      out_.put<4>(packet_.entropy);
      out_.zeros(8);
    }
    const std::size_t ip = begin_ipv6(kUdpProtocol);
    ipv6_address(packet_.dst);
    const std::size_t udp = transport();
    end_ipv6(outer);
    end_ipv6(ip);
    seal(ip, udp);
  }

  /// From the UDP header to the room for the ICRC.
  std::size_t transport() {
    const std::size_t udp = begin_udp(kRocePort);
    const auto payload = static_cast<std::size_t>(content_.payload.count());
    const std::size_t padding = (4 - payload % 4) % 4;
    bth(padding);
    extended_headers();
    const std::size_t end = out_.size() + payload + padding + layout::kIcrc;
    if (content_.extension != nullptr) out_.append(content_.extension->payload);
    out_.zeros(end - out_.size());
    out_.patch<2>(udp + 4, out_.size() - udp);
    return udp;
  }

  void bth(std::size_t padding) {
    constexpr unsigned kMigrated = 0x40;
    constexpr unsigned kDefaultPartition = 0xffff;
    const bool cnp = packet_.kind == PacketKind::cnp;
    const bool mrc_control = layout::is_mrc_control(packet_);
    const bool echoes_mark = !packet_.is_request() && !mrc_control && packet_.has(Packet::kMarked);
    const bool resent = layout::is_mrc(packet_) && !cnp && packet_.has(Packet::kResent);
    const bool has_psn = !cnp && !(layout::has_sack(packet_) && packet_.has(Packet::kEmpty));
    out_.put<1>(opcode());
    out_.put<1>(cnp || mrc_control ? 0 : kMigrated | padding << 4);
    out_.put<2>(kDefaultPartition);
    out_.put<1>(cnp || echoes_mark ? layout::kBackwardNotification : 0);
    out_.put<3>(layout::kFirstQueuePair + packet_.connection);
    out_.put<1>((packet_.has(Packet::kAckRequest) ? layout::kAckRequested : 0) |
                (resent ? layout::kRetransmitted : 0));
    out_.put<3>(has_psn ? packet_.psn - layout::psn_offset(packet_) : 0);
  }

  Address address() const {
    return content_.extension == nullptr || !layout::is_write(packet_)
               ? Address{}
               : content_.extension->address;
  }

  unsigned opcode() const {
    const bool mrc = layout::is_mrc(packet_);
    if (packet_.kind == PacketKind::cnp) return layout::kCnp;
    if (packet_.kind == PacketKind::probe) return mrc ? layout::kMrcProbe : layout::kWriteOnly;
    if (!packet_.is_request()) {
      if (!mrc) return layout::kAcknowledge;
      return packet_.kind == PacketKind::ack ? layout::kMrcSack : layout::kMrcNack;
    }
    // Without its address, only a connection's very first packet is known to begin a message.
    const bool first = address().message_size > 0_B ? address().offset == 0_B : packet_.psn == 0;
    const unsigned position = packet_.has(Packet::kLast)
                                  ? (first ? layout::kWriteOnly : layout::kWriteLast)
                                  : (first ? layout::kWriteFirst : layout::kWriteMiddle);
    return mrc ? layout::kMrc | position : position;
  }

  void extended_headers() {
    constexpr unsigned kAckWithoutCredits = 0x1f;
    constexpr unsigned kSequenceError = 0x60;
    switch (opcode()) {
      case layout::kWriteMiddle:
      case layout::kWriteLast:
        return;
      case layout::kWriteFirst:
      case layout::kWriteOnly:
        return reth();
      case layout::kAcknowledge:
        out_.put<1>(packet_.kind == PacketKind::ack ? kAckWithoutCredits : kSequenceError);
        return out_.zeros(layout::kAeth - 1);
      case layout::kCnp:
        return out_.zeros(layout::kCnpPadding);
      case layout::kMrcSack:
        return write_sack_header(out_, packet_,
                                 content_.extension == nullptr
                                     ? SackCounts{}
                                     : SackCounts::from(content_.extension->address));
      case layout::kMrcNack:
        return write_nack_header(out_, packet_);
      case layout::kMrcProbe:
        return write_probe_header(out_, packet_);
      default:
        out_.zeros(2);  // the METH's RQMSN counts only writes with immediate data
        out_.put<2>(address().message);
        return reth();
    }
  }

  void reth() {
    out_.put<8>(address().offset.count());
    out_.put<4>(packet_.stream);
    out_.put<4>(std::min<std::int64_t>(address().message_size.count(), 0xffffffff));
  }

  /// The ICRC covers all that no switch may change: those fields count as ones, and so do eight
  /// bytes in place of InfiniBand's local route header.
  void seal(std::size_t ip, std::size_t udp) {
    constexpr std::size_t kLocalRoute = 8;
    const std::size_t headers = udp + layout::kUdp + layout::kBth - ip;
    ByteString masked(kLocalRoute, std::byte{0xff});
    OctetWriter mask(masked);
    mask.append(out_.from(ip).first(headers));
    if (udp - ip == layout::kIpv4) {
      mask.patch<1>(kLocalRoute + 1, 0xff);
      mask.patch<1>(kLocalRoute + 8, 0xff);
      mask.patch<2>(kLocalRoute + 10, 0xffff);
    } else {
      mask.patch<4>(kLocalRoute, 0x6fffffff);
      mask.patch<1>(kLocalRoute + 7, 0xff);
    }
    mask.patch<2>(kLocalRoute + udp - ip + 6, 0xffff);
    mask.patch<1>(kLocalRoute + udp - ip + layout::kUdp + 4, 0xff);
    const std::span<const std::byte> rest = out_.from(ip + headers);
    const std::uint32_t crc = frame_crc(rest.first(rest.size() - layout::kIcrc), frame_crc(masked));
    out_.patch<4>(out_.size() - layout::kIcrc, __builtin_bswap32(crc));
  }

  OctetWriter out_;
  const Packet& packet_;
  const FrameContent& content_;
  const Hop& hop_;
  const FrameStyle& style_;
};

}  // namespace

void write_frame(ByteString& out, const FrameContent& content, const Hop& hop,
                 const FrameStyle& style) {
  FrameWriter(out, content, hop, style).frame();
}

void write_tunnelled_frame(ByteString& out, const FrameContent& content, const Hop& hop,
                           const FrameStyle& style, const Tunnel& tunnel) {
  FrameWriter(out, content, hop, style).tunnelled(tunnel);
}

std::uint32_t frame_crc(std::span<const std::byte> bytes, std::uint32_t before) {
  if (bytes.empty()) return before;  // zlib takes a null pointer as a call to start afresh
  return static_cast<std::uint32_t>(
      crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace weft
