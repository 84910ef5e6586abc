#include "nic/responder.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace weft {
namespace {

void turn_round(const Packet& packet, PacketKind kind, Bytes size, Packet& reply) {
  reply = packet;
  reply.kind = kind;
  reply.src = packet.dst;
  reply.dst = packet.src;
  reply.entropy = ~packet.entropy;  // the five-tuple is reversed, so it hashes afresh
  reply.extension = 0;
  reply.flags &= Packet::kMarked | Packet::kResent;
  reply.resize(size);
}

}  // namespace

Responder::Responder(const Agreement& agreement)
    : receiver_(agreement.transport->make_receiver()),
      framing_(agreement.framing),
      cnp_gap_(agreement.control->cnp_gap) {}

Reception Responder::receive(const Packet& packet, Packet& reply, Context& context) {
  turn_round(packet, PacketKind::ack, framing_.ack(), reply);
  const Reception reception = receiver_->on_data(packet, reply);
  if (packet.extension == 0) [[likely]]
    return reception;

  if (packet.has(Packet::kTraced)) {
    using What = TraceEvent::What;
    context.trace(packet, {packet.at,
                           reception.placed ? What::placed : What::discarded,
                           packet.dst,
                           packet.port,
                           {},
                           packets_placed_});
  }
  if (reception.placed) place(context.extensions()[packet.extension]);
  return reception;
}

void Responder::place(const Extension& extension) {
  ++packets_placed_;
  if (extension.payload.empty()) return;
  const Address& address = extension.address;
  WEFT_CHECK(address.message >= messages_taken_ && address.offset >= 0_B &&
                 address.offset + Bytes(std::ssize(extension.payload)) <= address.message_size,
             "a packet's address lies outside its message");
  std::vector<std::byte>& message =
      messages_.reach(static_cast<std::size_t>(address.message - messages_taken_));
  message.resize(static_cast<std::size_t>(address.message_size.count()));
  std::ranges::copy(extension.payload, message.begin() + address.offset.count());
}

bool Responder::notify(const Packet& packet, Packet& cnp) {
  if (cnp_gap_ == kNever || packet.at < next_cnp_) return false;
  next_cnp_ = packet.at + cnp_gap_;
  turn_round(packet, PacketKind::cnp, framing_.cnp(), cnp);
  return true;
}

std::vector<std::byte> Responder::take_message() {
  ++messages_taken_;
  return messages_.empty() ? std::vector<std::byte>() : messages_.pop_front();
}

}  // namespace weft
