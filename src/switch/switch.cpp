#include "switch/switch.hpp"

namespace weft {

Switch::Switch(const SwitchSetup& setup, Context& context)
    : context_(context),
      id_(setup.id),
      lanes_(setup.lanes.size()),
      ports_(setup.ports.begin(), setup.ports.end()),
      departures_(setup.ports.size()),
      router_(setup.config.routing.make(setup.seed.of("routing"))),
      buffer_(setup.config, setup.lanes, setup.ports, setup.largest_frame),
      arbiter_(setup.lanes, setup.ports.size()),
      marking_(setup.seed.of("ecn").stream()) {
  table_.install(setup.routes, id_, setup.ports);
  queues_.reserve(ports_.size() * lanes_);
  for (const PortSetup& port : setup.ports) {
    for (const ClassConfig* lane : setup.lanes)
      queues_.emplace_back().ecn = &lane->ecn.at(port.rate);
  }
}

[[gnu::flatten]] Time Switch::run(std::span<Packet* const> arrivals, Time until) {
  for (Packet* packet : arrivals) {
    advance(packet->at);
    if (packet->end_to_end()) [[likely]] {
      forward(*packet);
    } else {
      handle_link_frame(*packet);
    }
  }
  advance(until - 1_ps);
  return departures_.next();
}

void Switch::advance(Time time) {
  while (departures_.next() <= time) {
    const Departures::Entry due = departures_.pop();
    now_ = due.at;
    serve(due.port);
  }
  now_ = time;
}

void Switch::forward(Packet& packet) {
  const NextHops& hops = table_.find(packet.dst);
  if (hops.ports.empty()) [[unlikely]]
    return drop(packet, packet.port);
  const PortId out = hops.ports.size() == 1 ? hops.ports[0] : router_->choose(packet, hops, *this);
  Egress& egress = ports_[out];
  if (packet.has(Packet::kTraced)) [[unlikely]] {
    context_.trace(packet, {now_, TraceEvent::What::forwarded, id_, out, egress.queued});
  }
  const bool paused = packet.in_lane() && (egress.link.paused_lanes() >> packet.lane & 1U) != 0;
  if (egress.scheduled || egress.link.free_at() > now_ || paused) return enqueue(packet, out);
  egress.link.transmit(context_, now_, packet);
}

void Switch::enqueue(const Packet& packet, PortId out) {
  Egress& egress = ports_[out];
  if (packet.in_lane()) {
    LaneQueue& queue = lane_queue(out, packet.lane);
    const SharedBuffer::Admission admission = buffer_.admit(packet, out, queue.bytes, *this);
    if (admission.pause) set_pause(packet.port, packet.lane, true);
    if (!admission.admitted) [[unlikely]] {
      if (!buffer_.lossless(packet.lane)) return drop(packet, out);
      ++ports_[packet.port].link.counters.headroom_drops;
      return drop(packet, packet.port);
    }
    pool_.push(queue.packets, packet);
    queue.bytes += packet.size();
    egress.queued += packet.size();
    egress.link.counters.peak_queue = std::max(egress.link.counters.peak_queue, egress.queued);
    egress.waiting |= static_cast<std::uint16_t>(1U << packet.lane);
  } else {
    pool_.push(egress.control, packet);
    egress.waiting |= kControlWaits;
  }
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
    egress.link.transmit_pause(context_, now_, egress.pausing);
  } else if (ready >= kControlWaits) {
    egress.link.transmit(context_, now_, pool_.pop(egress.control));
    if (egress.control.empty()) egress.waiting ^= kControlWaits;
  } else if (ready != 0) {
    serve_lane(port, arbiter_.choose(port, ready));
  }
  egress.scheduled = false;
  schedule(port);
}

void Switch::serve_lane(PortId port, Lane lane) {
  Egress& egress = ports_[port];
  LaneQueue& queue = lane_queue(port, lane);
  Packet& packet = pool_.pop(queue.packets);
  if (queue.packets.empty()) egress.waiting ^= static_cast<std::uint16_t>(1U << lane);
  queue.bytes -= packet.size();
  egress.queued -= packet.size();
  arbiter_.charge(port, packet);
  if (buffer_.release(packet, *this)) set_pause(packet.port, lane, false);
  if (queue.bytes > queue.ecn->min) mark(packet, queue, port);
  egress.link.transmit(context_, now_, packet);
}

void Switch::mark(Packet& packet, const LaneQueue& queue, PortId port) {
  const EcnProfile& ecn = *queue.ecn;
  if (packet.has(Packet::kMarked)) return;
  if (queue.bytes <= ecn.max &&
      !marking_.chance(ecn.probability * ((queue.bytes - ecn.min) / (ecn.max - ecn.min))))
    return;
  packet.set(Packet::kMarked);
  ++ports_[port].link.counters.ecn_marks;
}

[[gnu::noinline]] void Switch::set_pause(PortId port, Lane lane, bool paused) {
  Egress& egress = ports_[port];
  egress.pausing ^= static_cast<std::uint8_t>(1U << lane);
  egress.waiting |= kPauseWaits;
  if (paused) ++egress.link.counters.pauses_sent;
  schedule(port);
}

[[gnu::noinline]] void Switch::handle_link_frame(const Packet& frame) {
  ports_[frame.port].link.receive_pause(frame);
  schedule(frame.port);
}

[[gnu::noinline]] void Switch::drop(const Packet& packet, PortId port) {
  ++ports_[port].link.counters.drops;
  if (packet.has(Packet::kTraced))
    context_.trace(packet, {now_, TraceEvent::What::dropped, id_, port, ports_[port].queued});
  context_.discard(packet);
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
