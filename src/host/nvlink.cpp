#include "host/nvlink.hpp"

#include <algorithm>
#include <bit>

namespace weft {

/// The engine orders what arrives at one time by its port. So each GPU has one for messages and
/// one for receipts, and sends no two of a kind at the same time.
void Nvlink::send(Time now, const Servers& servers, HostId peer, Parcel parcel) {
  Packet packet;
  packet.kind = PacketKind::nvlink;
  packet.job = parcel.job;
  packet.src = host_;
  packet.dst = parcel.message.to;
  packet.stream = parcel.message.stream;
  packet.signal = parcel.message.token;
  packet.count = static_cast<std::uint32_t>(parcel.message.size.count());
  packet.psn = static_cast<std::uint32_t>(parcel.on_wire.count());
  packet.entropy = std::bit_cast<std::uint32_t>(static_cast<float>(parcel.pace));
  Time start;
  if (parcel.is_receipt) {
    packet.set(Packet::kEmpty);
    start = last_receipt_ = std::max(now, last_receipt_ + 1_ps);
  } else {
    start = std::max(now, sending_until_);
    packet.sent_at = wire_time(std::max(parcel.on_wire, 1_B), servers.nvlink_rate);  // its length
    sending_until_ = start + packet.sent_at;
  }
  if (!parcel.message.payload.empty()) {
    packet.extension = context_.extensions().acquire();
    context_.extension_of(packet)->payload = std::move(parcel.message.payload);
  }
  const auto port = static_cast<PortId>(2 * (host_ % servers.gpus) + (parcel.is_receipt ? 1 : 0));
  context_.send(peer, port, start + servers.nvlink_delay, packet);
}

Nvlink::Parcel Nvlink::receive(const Packet& packet) {
  Parcel parcel{packet.job,
                packet.src,
                {packet.dst, packet.stream, Bytes(packet.count), {}, packet.signal},
                packet.has(Packet::kEmpty),
                Bytes(packet.psn),
                std::bit_cast<float>(packet.entropy),
                packet.at};
  if (parcel.is_receipt) return parcel;
  parcel.arrives = receiving_until_ = std::max(packet.at, receiving_until_) + packet.sent_at;
  if (Extension* extension = context_.extension_of(packet)) {
    parcel.message.payload = std::move(extension->payload);
  }
  context_.discard(packet);
  return parcel;
}

}  // namespace weft
