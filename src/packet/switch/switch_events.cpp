// What happens to a switch off the packet path: pauses, notes, hooks, drops and faults.
#include "packet/switch/switch.hpp"

namespace weft {

[[gnu::noinline]] bool Switch::receive_rare(Packet& packet) {
  Egress& ingress = ports_[packet.port];
  if (!ingress.link.admit(context_, packet)) {
    packet.flags &= static_cast<std::uint16_t>(~Packet::kCredited);  // the port has settled that
    if (packet.end_to_end()) lose_to_fault(packet, packet.port);
    return false;
  }
  if (packet.end_to_end()) {
    if (Aggregator::is_reduced(packet)) {
      // It leaves the link's buffer at once, so that a late rank holds up no other traffic.
      if (packet.has(Packet::kCredited)) {
        ingress.link.return_credit(context_, now_, packet.lane, packet.size());
      }
      aggregator_->take(packet, leads_to_host(packet.port));
      return false;
    }
    if (hop_limit_ && has_circled(packet)) {
      lose_for_want_of_route(packet);
      return false;
    }
    if (lanes_per_class_ > 1 && packet.in_lane() && leads_to_host(packet.port)) assign_lane(packet);
    return true;
  }
  if (packet.kind == PacketKind::note) {
    slots_.deliver(packet, *this);
  } else if (packet.kind == PacketKind::credit) {
    ingress.link.receive_credit(packet, ingress.waiting);
  } else {
    ingress.link.receive_pause(packet);
    watch_pauses(packet.port);
  }
  schedule(ingress);
  return false;
}

void Switch::set_up_aggregator(std::vector<const ReductionTrees*> trees) {
  aggregator_ = std::make_unique<Aggregator>(
      id_, std::move(trees), context_,
      [this](Packet& packet, PortId port) { emit(packet, ports_[port]); },
      [this](const Packet& packet, PortId port) { drop(packet, port); });
}

bool Switch::has_circled(const Packet& packet) {
  return std::ranges::count(healthy_hops(packet.dst).ports, packet.port) > 0 &&
         hop_limit_->is_spent(packet);
}

[[gnu::noinline]] bool Switch::forward_rare(Packet& packet, Egress& egress) {
  if (packet.has(Packet::kTraced)) {
    context_.trace(packet, {now_, TraceEvent::What::forwarded, id_, egress.id, egress.queued});
  }
  if (!egress.link.up()) {
    lose_to_fault(packet, egress.id);
  } else if (packet.in_lane() && (egress.link.paused_lanes() >> packet.lane & 1U) != 0) {
    enqueue(packet, egress);
  } else {
    return false;
  }
  return true;
}

[[gnu::noinline]] bool Switch::admit_rare(Packet& packet, Egress& egress) {
  const LaneQueue& queue = egress.lanes[packet.lane];
  if (queue.bytes + packet.size() > queue.gate && turns_away(packet, egress.id)) return false;
  const SharedBuffer::Admission admission = buffer_.admit(packet, egress.id, queue.bytes, *this);
  if (admission.pause) set_pause(packet.port, packet.lane, true);
  if (!admission.admitted) overflow(packet, egress.id);
  return admission.admitted;
}

void Switch::watch_pauses(PortId port) {
  if (!watchdog_) return;
  slots_.enter(AlgorithmSlots::kWatchdog);
  unsigned lanes = ports_[port].link.paused_lanes();
  for (Lane lane = 0; lane < kPriorities; ++lane) {
    if ((lanes >> lane & 1U) != 0 && !buffer_.lossless(lane)) lanes ^= 1U << lane;
  }
  watchdog_->on_pauses(port, lanes, *this);
}

void Switch::set_storm(PortId port, Lane lane, bool storming) {
  Egress& egress = ports_[port];
  egress.lanes[lane].gate = storming ? 0_B : Bytes::max();
  if (!storming) return;
  ++egress.link.events().pfc_storms;
  flush(egress, lane, &Switch::drop);
  slots_.enter(AlgorithmSlots::kWatchdog);
}

void Switch::flush(Egress& egress, Lane lane, void (Switch::*lose)(const Packet&, PortId)) {
  PacketPool::Queue& packets = egress.lanes[lane].packets;
  while (!packets.empty()) {
    pool_.pop(packets, [&](const Packet& packet) {
      release(packet, egress, lane);
      (this->*lose)(packet, egress.id);
    });
  }
}

/// A host sends in the first lane of its class. Its leaf moves the packet to the layer that keeps
/// its route free of deadlock, in one of as many copies of the layers as the class has lanes for.
void Switch::assign_lane(Packet& packet) {
  const unsigned layers = routes_->layers();
  const bool sprays = config_.credits->sprays_lanes && packet.has(Packet::kSprayable);
  const unsigned copy = (packet.entropy + (sprays ? packet.psn : 0)) % (lanes_per_class_ / layers);
  packet.lane = static_cast<Lane>(packet.lane + copy * layers + routes_->layer(id_, packet.dst));
}

Lane Switch::arrival_lane(const Packet& packet) const {
  return leads_to_host(packet.port)
             ? static_cast<Lane>(packet.lane - packet.lane % lanes_per_class_)
             : packet.lane;
}

void Switch::return_credit(const Packet& packet) {
  if (Aggregator::is_reduced(packet)) return;
  ports_[packet.port].link.return_credit(context_, now_, arrival_lane(packet), packet.size());
}

/// At a queue's gate. False if the packet may ask the buffer for room after all, as a probe may:
/// it has no payload to cut.
[[gnu::noinline]] bool Switch::turns_away(Packet& packet, PortId out) {
  if (buffer_.lossless(packet.lane)) {
    drop(packet, out);
  } else if (packet.has(Packet::kTrimmable) && packet.kind == PacketKind::data) {
    overflow(packet, out);
  } else {
    return false;
  }
  return true;
}

/// Trims a packet that there is no room for, where that is possible, or else drops it.
[[gnu::noinline]] void Switch::overflow(Packet& packet, PortId out) {
  if (buffer_.lossless(packet.lane)) {
    ++ports_[packet.port].link.events().rx_discards;
    ++ports_[packet.port].link.events().headroom_drops;
    return drop(packet, packet.port);
  }
  if (!config_.trimming || !packet.has(Packet::kTrimmable) || packet.kind != PacketKind::data) {
    return drop(packet, out);
  }
  ++ports_[out].link.events().trims;
  if (packet.has(Packet::kTraced)) {
    context_.trace(packet, {now_, TraceEvent::What::trimmed, id_, out, ports_[out].queued});
  }
  if (packet.extension != 0) context_.extensions()[packet.extension].payload.clear();
  packet.kind = PacketKind::trimmed;
  packet.set(Packet::kTrimmed);
  if (leads_to_host(out)) packet.set(Packet::kLastHop);
  packet.resize(std::min(packet.size(), config_.trimming->size));
  enqueue_control(packet, ports_[out]);
}

[[gnu::noinline]] void Switch::rewrite(Packet& packet, PortId port) {
  Port& link = ports_[port].link;
  if (packet.has(Packet::kCredited)) {
    return_credit(packet);
    link.spend_credit(now_, packet);
  }
  if (packet.has(Packet::kTenant) && leads_to_host(port) != leads_to_host(packet.port)) {
    packet.resize(leads_to_host(port) ? packet.size() - kTunnelHeader
                                      : packet.size() + kTunnelHeader);
  }
  if (packet.has(Packet::kHooked) && packet.hook < hooks_.size() && hooks_[packet.hook]) {
    const bool was_marked = packet.has(Packet::kMarked);
    slots_.enter(AlgorithmSlots::kFirstHook + packet.hook);
    hooks_[packet.hook]->on_depart(packet, port, *this);
    if (packet.has(Packet::kMarked) && !was_marked) ++link.events().ecn_marks;
  }
}

std::vector<std::byte>* Switch::header(const Packet& packet) {
  Extension* extension = context_.extension_of(packet);
  return extension == nullptr ? nullptr : &extension->header;
}

void Switch::set_timer(Time at) {
  slots_.set_timer(std::max(at, now_ + 1_ps));
  list_timer();
}

void Switch::list_timer() {
  if (slots_.next_timer() == listed_timer_) return;
  departures_.remove(nullptr);
  listed_timer_ = slots_.next_timer();
  if (listed_timer_ != kNever) departures_.add(listed_timer_, nullptr);
}

[[gnu::noinline]] void Switch::fire_timers() {
  listed_timer_ = kNever;
  slots_.fire_timer(*this);
  list_timer();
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
  if (paused) ++egress.link.events().pfc_pauses;
  schedule(egress);
}

[[gnu::noinline]] void Switch::drop(const Packet& packet, PortId port) {
  ++ports_[port].link.events().drops;
  if (packet.has(Packet::kCredited)) return_credit(packet);
  if (packet.has(Packet::kTraced)) {
    context_.trace(packet, {now_, TraceEvent::What::dropped, id_, port, ports_[port].queued});
  }
  context_.discard(packet);
}

[[gnu::noinline]] void Switch::lose_to_fault(const Packet& packet, PortId port) {
  context_.count_loss(packet, now_, id_, port);
  drop(packet, port);
}

[[gnu::noinline]] void Switch::lose_for_want_of_route(const Packet& packet) {
  ++ports_[packet.port].link.events().rx_discards;
  lose_to_fault(packet, packet.port);
}

void Switch::set_condition(Time now, PortId port, const PortCondition& condition) {
  now_ = now;
  first_rare_kind_ = PacketKind::data;
  Egress& egress = ports_[port];
  const bool was_up = egress.link.up();
  egress.link.set_condition(context_, now, condition);
  if (condition.up == was_up) return;
  if (!config_.routing.is_static) table_is_stale_ = true;
  watch_pauses(port);
  if (condition.up) {
    if (egress.pausing != 0) egress.waiting |= kPauseWaits;  // the peer has forgotten
    return schedule(egress);
  }
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    flush(egress, static_cast<Lane>(lane), &Switch::lose_to_fault);
  }
  while (!egress.control.empty()) {
    pool_.pop(egress.control, [&](const Packet& packet) { lose_to_fault(packet, port); });
  }
  egress.waiting = 0;
}

void Switch::install(std::shared_ptr<const Routes> routes) {
  routes_ = std::move(routes);
  table_is_stale_ = true;
}

ForwardingTable Switch::make_table() const {
  std::vector<ForwardingTable::PortState> states;
  states.reserve(ports_.size());
  for (const Egress& egress : ports_) {
    states.push_back({egress.link.peer(), egress.link.up() || config_.routing.is_static});
  }
  return {*routes_, id_, states, config_.routing.sees_every_packet};
}

[[gnu::noinline]] void Switch::refresh_table() {
  // The scenario owns the healthy routes, so this table outlives any change of `routes_`.
  if (!healthy_) healthy_ = std::make_unique<const ForwardingTable>(std::move(table_));
  table_ = make_table();
  table_is_stale_ = false;
  router_->on_routes_changed();
}

}  // namespace weft
