#include "switch/switch.hpp"

namespace weft {

Switch::Switch(const SwitchSetup& setup, Context& context)
    : context_(context),
      config_(setup.config),
      id_(setup.id),
      hosts_(setup.hosts),
      lanes_(setup.lanes.size()),
      choices_without_router_(setup.config.routing.sees_every_packet ? 0 : 1),
      ports_(setup.ports.begin(), setup.ports.end()),
      departures_(setup.ports.size() + 1),
      routes_(setup.routes),
      table_(make_table()),
      router_(setup.config.routing.make(setup.seed.of("routing"))),
      buffer_(setup.config, setup.lanes, setup.ports, setup.largest_frame),
      arbiter_(setup.lanes, setup.ports.size()),
      marking_(setup.seed.of("ecn").stream()),
      lanes_per_class_(setup.lanes_per_class) {
  if (config_.credits) first_rare_kind_ = PacketKind::data;
  queues_.reserve(ports_.size() * lanes_);
  for (const PortSetup& port : setup.ports) {
    const Bytes frame = setup.largest_frame;
    const std::int64_t product =
        divide_up(bytes_in(setup.fabric.longest_rtt, port.rate).count(), frame.count());
    for (const ClassConfig* lane : setup.lanes) {
      LaneQueue& queue = queues_.emplace_back();
      queue.ecn = lane->ecn.at(port.rate, product, frame);
      if (config_.trimming && !lane->lossless) {
        queue.gate = config_.trimming->threshold.value_or(frame * product);
      }
    }
  }
  const auto tag = [](const std::string& name) {
    return static_cast<std::uint32_t>(Seed().of(name).value());
  };
  slots_.add(router_.get(), tag(setup.config.routing_name));
  slots_.add(&buffer_.policy(), tag(setup.config.buffering_name));
  if (config_.watchdog) {
    watchdog_ = std::make_unique<PauseWatchdog>(
        *config_.watchdog, [this](PortId port, Lane lane, bool on) { set_storm(port, lane, on); });
  }
  slots_.add(watchdog_.get(), 0);
  for (const CongestionScheme* scheme : setup.hooks) {
    slots_.add(
        hooks_
            .emplace_back(setup.config.in_band_telemetry ? scheme->make_switch_hook(setup.fabric)
                                                         : nullptr)
            .get(),
        0);
  }
}

[[gnu::flatten]] Time Switch::run(std::span<Packet* const> arrivals, Time until) {
  if (table_is_stale_) {
    [[unlikely]] refresh_table();
  }
  if (arrivals.size() > ports_.size()) {
    // Other nodes have run since, so it is all out of cache. Fetched together, the misses overlap.
    for (const Egress& egress : ports_) __builtin_prefetch(&egress);
    for (const LaneQueue& queue : queues_) pool_.prefetch_front(queue.packets);
  }
  for (Packet* packet : arrivals) {
    advance(packet->at);
    if (packet->kind >= first_rare_kind_ && !receive_rare(*packet)) {
      [[unlikely]] continue;
    }
    forward(*packet);
  }
  advance(until - 1_ps);
  return departures_.next();
}

void Switch::advance(Time time) {
  while (departures_.next() <= time) {
    const Departures::Entry due = departures_.pop();
    now_ = due.at;
    if (due.port == kTimers) [[unlikely]] {
      fire_timers();
    } else {
      serve(due.port);
    }
  }
  now_ = time;
}

void Switch::forward(Packet& packet) {
  const NextHops& hops = table_.find(packet.dst);
  if (hops.ports.empty()) {
    [[unlikely]] return lose_for_want_of_route(packet);
  }
  PortId out = hops.ports[0];
  if (hops.ports.size() > choices_without_router_) {
    slots_.enter(AlgorithmSlots::kRouter);
    out = router_->choose(packet, hops, *this);
  }
  Egress& egress = ports_[out];
  if (packet.has(Packet::kTraced)) [[unlikely]] {
    context_.trace(packet, {now_, TraceEvent::What::forwarded, id_, out, egress.queued});
  }
  const bool paused = packet.in_lane() && (egress.link.paused_lanes() >> packet.lane & 1U) != 0;
  if (egress.scheduled || egress.link.free_at() > now_ || paused || !egress.link.up()) {
    return enqueue(packet, out);
  }
  transmit(out, packet);
}

void Switch::transmit(PortId port, Packet& packet) {
  if ((packet.flags & (Packet::kHooked | Packet::kTenant | Packet::kCredited)) != 0) {
    [[unlikely]] rewrite(packet, port);
  }
  ports_[port].link.transmit(context_, now_, packet);
}

void Switch::enqueue(Packet& packet, PortId out) {
  Egress& egress = ports_[out];
  if (!egress.link.up()) {
    [[unlikely]] return lose_to_fault(packet, out);
  }
  if (!packet.in_lane()) return enqueue_control(packet, out);
  LaneQueue& queue = queue_of(out, packet.lane);
  if (queue.bytes + packet.size() > queue.gate && turns_away(packet, out)) {
    [[unlikely]] return;
  }
  slots_.enter(AlgorithmSlots::kBuffer);
  const SharedBuffer::Admission admission = buffer_.admit(packet, out, queue.bytes, *this);
  if (admission.pause) set_pause(packet.port, packet.lane, true);
  if (!admission.admitted) {
    [[unlikely]] return overflow(packet, out);
  }
  pool_.push(queue.packets, packet);
  queue.bytes += packet.size();
  egress.queued += packet.size();
  egress.link.counters.peak_queue = std::max(egress.link.counters.peak_queue, egress.queued);
  egress.waiting |= static_cast<std::uint16_t>(1U << packet.lane);
  schedule(out);
}

void Switch::enqueue_control(const Packet& packet, PortId out) {
  pool_.push(ports_[out].control, packet);
  ports_[out].waiting |= kControlWaits;
  schedule(out);
}

void Switch::schedule(PortId port) {
  Egress& egress = ports_[port];
  if (egress.scheduled || egress.ready() == 0) return;
  egress.scheduled = true;
  departures_.add(std::max(now_, egress.link.free_at()), port);
}

void Switch::serve(PortId port) {
  Egress& egress = ports_[port];
  const unsigned ready = egress.ready();
  if (ready >= kPauseWaits) {
    egress.waiting ^= kPauseWaits;
    if (egress.link.up()) egress.link.transmit_pause(context_, now_, egress.pausing);
  } else if (ready >= kControlWaits) {
    transmit(port, pool_.pop(egress.control));
    if (egress.control.empty()) egress.waiting ^= kControlWaits;
  } else if (ready != 0) {
    const Lane lane = arbiter_.choose(port, ready);
    Packet& packet = dequeue(port, lane);
    arbiter_.charge(port, packet);
    const LaneQueue& queue = queue_of(port, lane);
    if (queue.bytes > queue.ecn.min) mark(packet, queue, port);
    transmit(port, packet);
  }
  egress.scheduled = false;
  schedule(port);
}

Packet& Switch::dequeue(PortId port, Lane lane) {
  Egress& egress = ports_[port];
  LaneQueue& queue = queue_of(port, lane);
  Packet& packet = pool_.pop(queue.packets);
  if (queue.packets.empty()) egress.waiting ^= static_cast<std::uint16_t>(1U << lane);
  queue.bytes -= packet.size();
  egress.queued -= packet.size();
  slots_.enter(AlgorithmSlots::kBuffer);
  if (buffer_.release(packet, *this)) set_pause(packet.port, lane, false);
  return packet;
}

void Switch::mark(Packet& packet, const LaneQueue& queue, PortId port) {
  const EcnProfile& ecn = queue.ecn;
  if (packet.has(Packet::kMarked)) return;
  if (queue.bytes <= ecn.max &&
      !marking_.chance(ecn.probability * ((queue.bytes - ecn.min) / (ecn.max - ecn.min)))) {
    return;
  }
  packet.set(Packet::kMarked);
  ++ports_[port].link.counters.ecn_marks;
}

}  // namespace weft
