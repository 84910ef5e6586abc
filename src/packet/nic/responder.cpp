#include "packet/nic/responder.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "packet/engine/wide.hpp"

namespace weft {
namespace {

void turn_round(const Packet& packet, PacketKind kind, Bytes size, Packet& reply) {
  copy_line(reply, packet);
  reply.kind = kind;
  reply.src = packet.dst;
  reply.dst = packet.src;
  reply.entropy = ~packet.entropy;  // the five-tuple is reversed, so it hashes afresh
  reply.extension = 0;
  reply.flags &= Packet::kEchoed;
  reply.resize(size);
}

}  // namespace

Responder::Responder(const Agreement& agreement)
    : receiver_(agreement.transport->make_receiver()),
      hook_(agreement.control->make_receiver_hook ? agreement.control->make_receiver_hook()
                                                  : nullptr),
      framing_(agreement.framing),
      echoes_header_(agreement.control->header.has_value()),
      notes_repairs_(agreement.notes_repairs),
      cnp_gap_(agreement.cnp_gap),
      kernel_latency_(agreement.transport->kernel_latency) {}

Reception Responder::receive(const Packet& packet, Packet& reply, Context& context) {
  turn_round(packet, PacketKind::ack, framing_.ack(), reply);
  Reception reception =
      packet.kind == PacketKind::probe ? Reception{} : receiver_->on_data(packet, reply);
  if ((packet.flags & (Packet::kProbe | Packet::kEmpty)) != 0) reception.replies = true;
  if (hook_) [[unlikely]] {
    if (hook_->on_data(packet,
                       echoes_header_ ? &context.extensions()[packet.extension].header : nullptr,
                       reply)) {
      reception.replies = true;
    }
  }
  if (reception.replies) receiver_->report(reply);
  if (packet.has(Packet::kResent) && reception.placed && notes_repairs_) {
    [[unlikely]] note_repair(packet);
  }
  if (packet.extension != 0) {
    [[unlikely]] use_extension(packet, reception, reply, context);
  }
  return reception;
}

[[gnu::noinline]] void Responder::use_extension(const Packet& packet, const Reception& reception,
                                                Packet& reply, Context& context) {
  if (packet.has(Packet::kTraced)) {
    using What = TraceEvent::What;
    context.trace(packet, {packet.at,
                           reception.placed ? What::placed : What::discarded,
                           packet.dst,
                           packet.port,
                           {},
                           packets_placed_});
  }
  Extension& extension = context.extensions()[packet.extension];
  if (reception.placed) place(extension);
  if (!echoes_header_ || !reception.replies) return context.discard(packet);
  extension.payload.clear();
  reply.extension = packet.extension;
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

[[gnu::noinline]] void Responder::note_repair(const Packet& packet) {
  constexpr std::uint32_t kLongestRun = 8;  // bounds the error in a recovery time
  if (repairs_.empty() || repairs_.back().last + 1 != packet.psn ||
      packet.psn - repairs_.back().first == kLongestRun) {
    repairs_.push_back({packet.src, packet.connection, packet.psn, packet.psn, packet.at});
  }
  repairs_.back().last = packet.psn;
  repairs_.back().at = packet.at;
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
