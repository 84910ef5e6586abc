#include "packet/host_node.hpp"

#include <bit>
#include <cstddef>

namespace weft {
namespace {

/// An NVLink message in an inbox, where it takes the place of a packet. The fields that the engine
/// reads of every entry lie where a packet has them.
struct alignas(64) NvlinkFrame {
  Time at;
  Time length;
  HostId from = 0;
  HostId to = 0;
  std::uint32_t stream = 0;
  std::uint32_t token = 0;
  std::uint32_t size = 0;
  std::uint32_t on_wire = 0;
  std::uint32_t extension = 0;
  float pace = 1;
  // The bits of the two sizes above their lowest 32.
  std::uint16_t size_high = 0;
  std::uint16_t on_wire_high = 0;
  PortId port = 0;
  std::uint16_t wire_bytes = 0;
  JobId job = 0;
  std::uint16_t flags = 0;
  PacketKind kind = PacketKind::nvlink;
  NvlinkMessage::Kind what = NvlinkMessage::Kind::data;
  std::uint16_t priority = 0;
};
static_assert(offsetof(NvlinkFrame, extension) == offsetof(Packet, extension) &&
              offsetof(NvlinkFrame, port) == offsetof(Packet, port) &&
              offsetof(NvlinkFrame, flags) == offsetof(Packet, flags) &&
              offsetof(NvlinkFrame, kind) == offsetof(Packet, kind));

Bytes joined(std::uint16_t high, std::uint32_t low) {
  return Bytes(std::int64_t{high} << 32 | low);
}

}  // namespace

Packet command_packet(const Command& command) {
  Packet packet;
  packet.at = command.at;
  packet.kind = command.flow ? PacketKind::release_flow : PacketKind::begin_job;
  packet.port = command.job;
  packet.signal = command.flow.value_or(0);
  return packet;
}

Time HostNode::run(std::span<Packet* const> arrivals, Time until) {
  while (!arrivals.empty()) {
    arrivals = nic_.receive_before(alarm_, arrivals);
    if (arrivals.empty()) break;
    const Packet& packet = *arrivals.front();
    arrivals = arrivals.subspan(1);
    advance(packet.at);
    if (packet.kind < PacketKind::nvlink) {
      nic_.receive(packet);
    } else {
      receive_from_server(packet);
    }
  }
  advance(until - 1_ps);
  return std::min(alarm_, nic_.next_event());
}

inline void HostNode::advance(Time time) {
  nic_.advance(time, alarm_);
  if (alarm_ <= time) [[unlikely]] {
    ring_alarms_until(time);
  }
}

[[gnu::noinline]] void HostNode::ring_alarms_until(Time time) {
  for (; alarm_ <= time; nic_.advance(time, alarm_)) host_.on_alarm();
}

[[gnu::noinline]] void HostNode::receive_from_server(const Packet& packet) {
  if (packet.kind != PacketKind::nvlink) {
    Command command{packet.at, host_.id(), packet.port};
    if (packet.kind == PacketKind::release_flow) command.flow = packet.signal;
    return host_.obey(command);
  }
  const auto frame = std::bit_cast<NvlinkFrame>(packet);
  Send message{frame.to, frame.stream, joined(frame.size_high, frame.size), {}, frame.token};
  if (frame.what == NvlinkMessage::Kind::to_nic) message.priority = frame.priority;
  if (Extension* extension = context_.extension_of(packet)) {
    message.payload = std::move(extension->payload);
  }
  context_.discard(packet);
  host_.on_nvlink({frame.job, frame.from, std::move(message), frame.what,
                   joined(frame.on_wire_high, frame.on_wire), frame.pace, frame.length});
}

void HostNode::carry(HostId peer, PortId lane, Time at, NvlinkMessage message) {
  Send& carried = message.message;
  NvlinkFrame frame{.at = at,
                    .length = message.length,
                    .from = message.from,
                    .to = carried.to,
                    .stream = carried.stream,
                    .token = carried.token,
                    .size = static_cast<std::uint32_t>(carried.size.count()),
                    .on_wire = static_cast<std::uint32_t>(message.on_wire.count()),
                    .pace = static_cast<float>(message.pace),
                    .size_high = static_cast<std::uint16_t>(carried.size.count() >> 32),
                    .on_wire_high = static_cast<std::uint16_t>(message.on_wire.count() >> 32),
                    .job = message.job,
                    .what = message.kind,
                    .priority = static_cast<std::uint16_t>(carried.priority.value_or(0))};
  if (!carried.payload.empty()) {
    frame.extension = context_.extensions().acquire();
    context_.extensions()[frame.extension].payload = std::move(carried.payload);
  }
  context_.send(peer, lane, at, std::bit_cast<Packet>(frame));
}

void HostNode::set_condition(Time now, PortId port, const PortCondition& condition) {
  nic_.set_condition(now, port, condition);
  host_.set_speed(now, condition.feed);
}

std::uint32_t HostNode::connect(const ConnectionId& id, int priority) {
  return nic_.connect(id, lane_of_priority_.at(static_cast<std::size_t>(priority)));
}

void HostNode::post(std::uint32_t connection, Bytes size, std::vector<std::byte> payload) {
  nic_.post(connection, size, std::move(payload));
}

ConnectionProgress HostNode::progress(std::uint32_t connection) const {
  const QueuePair& queue_pair = nic_.queue_pair(connection);
  return {queue_pair.messages_done(), queue_pair.bytes_sent(), queue_pair.retransmits()};
}

void HostNode::on_message_received(const ConnectionId& id, std::vector<std::byte> payload) {
  host_.on_received(id, std::move(payload));
}

void HostNode::on_failure(std::uint32_t connection, const std::string& why) {
  const Packet& header = nic_.queue_pair(connection).header();
  host_.on_failure({header.src, header.dst, header.job, header.stream}, why);
}

}  // namespace weft
