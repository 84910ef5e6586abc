// What happens to a switch off the packet path: pauses, notes, hooks, drops and faults.
#include "switch/switch.hpp"

namespace weft {

[[gnu::noinline]] bool Switch::receive_rare(Packet& packet) {
  if (ports_[packet.port].link.loses(packet)) {
    if (packet.end_to_end()) lose_to_fault(packet, packet.port);
    return false;
  }
  if (packet.kind == PacketKind::pause) {
    ports_[packet.port].link.receive_pause(packet);
    schedule(packet.port);
  } else if (packet.kind == PacketKind::note) {
    slots_.deliver(packet, *this);
  }
  return packet.end_to_end();
}

[[gnu::noinline]] void Switch::rewrite(Packet& packet, PortId port) {
  if (packet.has(Packet::kTenant) && leads_to_host(port) != leads_to_host(packet.port)) {
    packet.resize(leads_to_host(port) ? packet.size() - kTunnelHeader
                                      : packet.size() + kTunnelHeader);
  }
  if (packet.has(Packet::kHooked) && packet.hook < hooks_.size() && hooks_[packet.hook]) {
    slots_.enter(AlgorithmSlots::kFirstHook + packet.hook);
    hooks_[packet.hook]->on_depart(packet, port, *this);
  }
}

std::vector<std::byte>* Switch::header(const Packet& packet) {
  return packet.extension == 0 ? nullptr : &context_.extensions()[packet.extension].header;
}

void Switch::tell(PortId port, Note note) {
  if (leads_to_host(port)) return;
  Packet frame;
  frame.kind = PacketKind::note;
  frame.hook = slots_.current();
  frame.stream = slots_.current_tag();
  frame.psn = note.subject;
  frame.signal = note.value;
  ports_[port].link.signal(context_, now_, frame);
}

[[gnu::noinline]] void Switch::set_pause(PortId port, Lane lane, bool paused) {
  Egress& egress = ports_[port];
  egress.pausing ^= static_cast<std::uint8_t>(1U << lane);
  egress.waiting |= kPauseWaits;
  if (paused) ++egress.link.counters.pauses_sent;
  schedule(port);
}

[[gnu::noinline]] void Switch::drop(const Packet& packet, PortId port) {
  ++ports_[port].link.counters.drops;
  if (packet.has(Packet::kTraced))
    context_.trace(packet, {now_, TraceEvent::What::dropped, id_, port, ports_[port].queued});
  context_.discard(packet);
}

[[gnu::noinline]] void Switch::lose_to_fault(const Packet& packet, PortId port) {
  context_.count_loss(packet, now_, id_, port);
  drop(packet, port);
}

void Switch::set_condition(Time now, PortId port, const PortCondition& condition) {
  now_ = now;
  first_rare_kind_ = PacketKind::data;
  Egress& egress = ports_[port];
  const bool was_up = egress.link.up();
  egress.link.set_condition(now, condition);
  if (condition.up == was_up) return;
  table_is_stale_ = true;
  if (condition.up) {
    if (egress.pausing != 0) egress.waiting |= kPauseWaits;  // the peer has forgotten
    return schedule(port);
  }
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    while ((egress.waiting >> lane & 1U) != 0)
      lose_to_fault(dequeue(port, static_cast<Lane>(lane)), port);
  }
  while (!egress.control.empty()) lose_to_fault(pool_.pop(egress.control), port);
  egress.waiting = 0;
}

void Switch::install(std::shared_ptr<const Routes> routes) {
  routes_ = std::move(routes);
  table_is_stale_ = true;
}

ForwardingTable Switch::make_table() const {
  std::vector<ForwardingTable::PortState> states;
  states.reserve(ports_.size());
  for (const Egress& egress : ports_)
    states.push_back({egress.link.setup().peer, egress.link.up()});
  return {*routes_, id_, states};
}

[[gnu::noinline]] void Switch::refresh_table() {
  // The scenario owns the healthy routes, so this table outlives any change of `routes_`.
  if (!healthy_) healthy_ = std::make_unique<const ForwardingTable>(std::move(table_));
  table_ = make_table();
  table_is_stale_ = false;
  router_->on_routes_changed();
}

std::int64_t Switch::audit() const {
  std::int64_t packets = 0;
  Bytes bytes;
  for (const LaneQueue& queue : queues_) {
    pool_.for_each(queue.packets, [&](const Packet& packet) {
      ++packets;
      bytes += packet.size();
    });
  }
  for (const Egress& egress : ports_)
    pool_.for_each(egress.control, [&](const Packet&) { ++packets; });
  WEFT_CHECK(bytes == buffer_.held(), "audit: node {} queues {} bytes, but its buffer counts {}",
             id_, bytes.count(), buffer_.held().count());
  WEFT_CHECK(!buffer_.has_idle_pause(), "audit: node {} pauses a port that has nothing queued",
             id_);
  return packets;
}

}  // namespace weft
