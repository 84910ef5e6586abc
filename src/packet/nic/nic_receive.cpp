// What arrives at a NIC: packets, pauses and credits.
#include "packet/nic/nic.hpp"

namespace weft {

Nic::Arrivals Nic::receive_before(const Time& alarm, Arrivals arrivals) {
  return has_wide_instructions() ? take_arrivals_wide(alarm, arrivals)
                                 : take_arrivals(alarm, arrivals);
}

[[gnu::flatten, WEFT_WIDE]] Nic::Arrivals Nic::take_arrivals_wide(const Time& alarm,
                                                                  Arrivals arrivals) {
  return take_arrivals(alarm, arrivals);
}

Nic::Arrivals Nic::take_arrivals(const Time& alarm, Arrivals arrivals) {
  auto next = arrivals.begin();
  for (; next != arrivals.end() && (*next)->kind < PacketKind::nvlink; ++next) {
    const Packet& packet = **next;
    if (next_event_ <= packet.at) work_until(packet.at, alarm);
    if (alarm <= packet.at) [[unlikely]] {
      now_ = alarm;
      break;
    }
    now_ = packet.at;
    receive(packet);
  }
  return {next, arrivals.end()};
}

[[gnu::flatten]] void Nic::receive(const Packet& packet) {
  if ((impaired_ || !packet.end_to_end() ||
       (packet.flags & (Packet::kKernel | Packet::kCredited)) != 0) &&
      !receive_rare(packet)) {
    [[unlikely]] return;
  }
  process(packet);
}

/// True if the packet is to be processed now.
[[gnu::noinline]] bool Nic::receive_rare(const Packet& packet) {
  Egress& egress = ports_[packet.port];
  if (!egress.link.admit(context_, packet)) {
    if (packet.end_to_end()) lose_to_fault(packet, packet.port);
    return false;
  }
  if (!packet.end_to_end()) {
    if (packet.kind == PacketKind::pause) egress.link.receive_pause(packet);
    if (packet.kind == PacketKind::credit) egress.link.receive_credit(packet, egress.waiting);
    schedule(egress);
    return false;
  }
  if (!egress.slow_host || !egress.slow_host->bus.is_in_use() || !packet.in_lane()) {
    return accept(packet);
  }
  hold_back(packet);
  return false;
}

/// The packet leaves the port's buffer. True if it is to be processed now.
bool Nic::accept(const Packet& packet) {
  if (packet.has(Packet::kCredited)) {
    ports_[packet.port].link.return_credit(context_, now_, packet.lane, packet.size());
  }
  if (!packet.has(Packet::kKernel)) return true;
  const Time latency = packet.is_request()
                           ? inbound_for(packet).responder.kernel_latency()
                           : outbound_[packet.connection]->agreement().transport->kernel_latency;
  in_kernel_.emplace(now_ + latency, packet)->second.at = now_ + latency;
  add_timer({now_ + latency, Timer::For::kernel});
  return false;
}

void Nic::process(const Packet& packet) {
  ++counters_.packets_received;
  if (packet.is_request()) return receive_request(packet);
  receive_reply(packet);
  context_.discard(packet);
}

Nic::Inbound& Nic::inbound_for(const Packet& packet) {
  const std::uint64_t key = std::uint64_t{packet.src} << 32 | packet.connection;
  if (key != last_key_) {
    last_key_ = key;
    last_inbound_ = &find_inbound(packet);
  }
  return *last_inbound_;
}

[[gnu::noinline]] Nic::Inbound& Nic::find_inbound(const Packet& packet) {
  std::unique_ptr<Inbound>& inbound = inbound_[pair_key(packet.src, packet.connection)];
  if (!inbound) {
    const Agreement agreement = directory_.agree({packet.src, host_, packet.job, packet.stream});
    inbound.reset(new Inbound{Responder(agreement), client_.statistics(packet.job),
                              SackTally(agreement.framing.header)});
  }
  return *inbound;
}

void Nic::receive_request(const Packet& packet) {
  Inbound& inbound = inbound_for(packet);
  if (packet.has(Packet::kMarked)) {
    [[unlikely]] answer_mark(packet, inbound.responder);
  }
  Packet reply;
  const Reception reception = inbound.responder.receive(packet, reply, context_);
  if (packet.kind == PacketKind::data) {
    inbound.statistics.latency.add((now_ - packet.sent_at).count());
  }
  if (reception.distance > 0) {
    ++counters_.out_of_order;
    inbound.statistics.reorder_distance.add(reception.distance);
  }
  if (packet.extension != 0 && packet.has(Packet::kTrimmable)) [[unlikely]] {
    inbound.tally.count(packet, reception, reply, context_);
  }
  if (reception.replies) send_reply(packet.port, reply);
  for (int done = 0; done < reception.messages_completed; ++done) {
    deliver_message(packet, inbound.responder);
  }
}

[[gnu::noinline]] void Nic::deliver_message(const Packet& last, Responder& responder) {
  client_.on_message_received({last.src, host_, last.job, last.stream}, responder.take_message());
}

[[gnu::noinline]] void Nic::answer_mark(const Packet& packet, Responder& responder) {
  ++counters_.marks_received;
  Packet cnp;
  if (!responder.notify(packet, cnp)) return;
  ++counters_.cnps;
  send_reply(packet.port, cnp);
}

void Nic::send_reply(PortId port, const Packet& reply) {
  Egress& egress = ports_[port];
  ++counters_.packets_sent;
  if (!egress.link.up()) {
    [[unlikely]] return lose_to_fault(reply, port);
  }
  if (egress.due == kNever && egress.link.free_at() <= now_) {
    return egress.link.transmit(context_, now_, reply);
  }
  pool_.push(egress.replies, reply);
  schedule(egress);
}

[[gnu::noinline, gnu::flatten]] void Nic::receive_reply(const Packet& reply) {
  Outbound& outbound = *outbound_[reply.connection];
  if (outbound.queue_pair().has_failed()) return;
  if (reply.kind != PacketKind::ack) {
    ++(reply.kind == PacketKind::nak ? counters_.naks_received : counters_.cnps_received);
  }
  outbound.on_reply(now_, reply, context_);
  watch(outbound, outbound.queue_pair().sender().deadline());
  retire_messages(outbound);
  offer_all(outbound);
}

void Nic::append_repairs(std::vector<Repair>& repairs) const {
  for (const auto& [key, inbound] : inbound_) {
    std::ranges::copy(inbound->responder.repairs(), std::back_inserter(repairs));
  }
  for (const auto& outbound : outbound_) outbound->append_repairs(repairs);
}

std::int64_t Nic::queued_packets() const {
  std::int64_t count = std::ssize(in_kernel_);
  for (const Egress& egress : ports_) {
    egress.replies.for_each([&count](const Packet&) { ++count; });
    if (egress.slow_host) count += static_cast<std::int64_t>(egress.slow_host->bus.size());
  }
  return count;
}

}  // namespace weft
