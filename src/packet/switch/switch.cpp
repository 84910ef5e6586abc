#include "packet/switch/switch.hpp"

namespace weft {

Switch::Switch(const SwitchSetup& setup, Context& context)
    : context_(context),
      config_(setup.config),
      id_(setup.id),
      hosts_(setup.hosts),
      lanes_(setup.lanes.size()),
      only_lane_(lanes_ == 1 ? 1U : ~0U),
      ports_(setup.ports.begin(), setup.ports.end()),
      departures_(setup.ports.size() + 1),
      routes_(setup.routes),
      table_(make_table()),
      router_(setup.config.routing.make(setup.seed.of("routing"))),
      buffer_(setup.config, setup.lanes, setup.ports, setup.largest_frame, slots_),
      arbiter_(setup.lanes, setup.ports.size()),
      marking_(setup.seed.of("ecn").stream()),
      lanes_per_class_(setup.lanes_per_class) {
  if (setup.routes_may_loop) hop_limit_ = std::make_unique<HopLimit>();
  if (!setup.trees.empty()) set_up_aggregator(setup.trees);
  if (config_.credits || hop_limit_ || aggregator_) first_rare_kind_ = PacketKind::data;
  queues_.reserve(ports_.size() * lanes_);
  for (const PortSetup& port : setup.ports) {
    const Bytes frame = setup.largest_frame;
    const std::int64_t product =
        divide_up(bytes_in(setup.fabric.longest_rtt, port.terms->rate).count(), frame.count());
    for (const ClassConfig* lane : setup.lanes) {
      LaneQueue& queue = queues_.emplace_back();
      if (lane->ecn.marks_last_hop || port.peer >= hosts_) {
        queue.ecn = lane->ecn.at(port.terms->rate, product, frame);
      }
      if (config_.trimming && !lane->lossless) {
        queue.gate = config_.trimming->threshold.value_or(frame * product);
      }
    }
  }
  for (std::size_t port = 0; port < ports_.size(); ++port) {
    ports_[port].id = static_cast<PortId>(port);
    ports_[port].lanes = queues_.data() + port * lanes_;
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

Time Switch::run(std::span<Packet* const> arrivals, Time until) {
  return has_wide_instructions() ? work_wide(arrivals, until) : work(arrivals, until);
}

[[gnu::flatten, WEFT_WIDE]] Time Switch::work_wide(std::span<Packet* const> arrivals, Time until) {
  return work(arrivals, until);
}

[[gnu::flatten]] Time Switch::work(std::span<Packet* const> arrivals, Time until) {
  if (table_is_stale_) {
    [[unlikely]] refresh_table();
  }
  last_arrivals_ = arrivals.size();
  // The processor cannot predict whether a port is free. With the ways looked up beforehand, a
  // wrong guess no longer waits for that chain of loads.
  constexpr std::size_t kBatch = 128;
  std::array<ForwardingTable::Way, kBatch> ways;
  while (!arrivals.empty()) {
    const std::span<Packet* const> batch = arrivals.first(std::min(arrivals.size(), kBatch));
    arrivals = arrivals.subspan(batch.size());
    if (oblivious_ != nullptr) {
      oblivious_->choose_ahead(batch, table_, ways.data());
    } else {
      table_.look_up(batch, ways.data());
    }
    for (std::size_t i = 0; i < batch.size(); ++i) {
      Packet& packet = *batch[i];
      advance(packet.at);
      if (packet.kind >= first_rare_kind_ && !receive_rare(packet)) {
        [[unlikely]] continue;
      }
      forward(packet, ways[i]);
    }
  }
  advance(until - 1_ps);
  return departures_.next();
}

void Switch::prefetch() const {
  if (last_arrivals_ <= ports_.size() || table_is_stale_) return;
  table_.prefetch(last_arrivals_);
  departures_.prefetch();
  prefetch_all(ports_);
  buffer_.prefetch();
  for (const LaneQueue& queue : queues_) queue.packets.prefetch();
}

void Switch::advance(Time time) {
  while (departures_.next() <= time) {
    const auto due = departures_.pop();
    now_ = due.at;
    if (due.port == nullptr) [[unlikely]] {
      fire_timers();
    } else {
      serve(*due.port);
    }
  }
  now_ = time;
}

void Switch::forward(Packet& packet, ForwardingTable::Way way) {
  if (way >= ForwardingTable::kOpen) {
    const NextHops& hops = table_.hops(way - ForwardingTable::kOpen);
    if (hops.ports.empty()) {
      [[unlikely]] return lose_for_want_of_route(packet);
    }
    slots_.enter(AlgorithmSlots::kRouter);
    way = router_->choose(packet, hops, *this);
  }
  emit(packet, ports_[way]);
}

void Switch::emit(Packet& packet, Egress& egress) {
  if (egress.link.is_hindered() || packet.has(Packet::kTraced)) [[unlikely]] {
    if (forward_rare(packet, egress)) return;
  }
  // All that was due has left, so a port that is free has nothing waiting that could go first.
  if (egress.link.free_at() > now_) return enqueue(packet, egress);
  transmit(egress, packet);
}

void Switch::transmit(Egress& egress, Packet& packet) {
  if ((packet.flags & (Packet::kHooked | Packet::kTenant | Packet::kCredited)) != 0) {
    [[unlikely]] rewrite(packet, egress.id);
  }
  egress.link.transmit(context_, now_, packet);
}

void Switch::enqueue(Packet& packet, Egress& egress) {
  if (!packet.in_lane()) return enqueue_control(packet, egress);
  // As a constant, the usual lane takes no arithmetic to find its queue, rule and account.
  if (packet.lane == 0) {
    [[likely]] return enqueue_in(0, packet, egress);
  }
  enqueue_in(packet.lane, packet, egress);
}

void Switch::enqueue_in(Lane lane, Packet& packet, Egress& egress) {
  const Bytes size = packet.size();
  LaneQueue& queue = egress.lanes[lane];
  const Bytes bytes = queue.bytes + size;
  if (bytes > queue.gate || !buffer_.admit_quickly(packet, lane, bytes)) [[unlikely]] {
    if (!admit_rare(packet, egress)) return;
  }
  queue.bytes = bytes;
  egress.queued += size;
  egress.link.note_queue(egress.queued);
  if (!pool_.push(queue.packets, packet)) return;
  egress.waiting |= static_cast<std::uint16_t>(1U << lane);
  schedule(egress);
}

void Switch::enqueue_control(const Packet& packet, Egress& egress) {
  pool_.push(egress.control, packet);
  egress.waiting |= kControlWaits;
  schedule(egress);
}

void Switch::schedule(Egress& egress) {
  if (egress.scheduled || egress.ready() == 0) return;
  egress.scheduled = true;
  departures_.add(std::max(now_, egress.link.free_at()), &egress);
}

void Switch::serve(Egress& egress) {
  const unsigned ready = egress.ready();
  if (ready == only_lane_) [[likely]] {
    send_from(egress, 0);
    if (egress.ready() != 0) return departures_.add(egress.link.free_at(), &egress);
    egress.scheduled = false;
    return;
  }
  if (ready >= kPauseWaits) {
    egress.waiting ^= kPauseWaits;
    if (egress.link.up()) egress.link.transmit_pause(context_, now_, egress.pausing);
  } else if (ready >= kControlWaits) {
    pool_.pop(egress.control, [&](Packet& packet) { transmit(egress, packet); });
    if (egress.control.empty()) egress.waiting ^= kControlWaits;
  } else if (ready != 0) {
    const Lane lane = arbiter_.choose(egress.id, ready);
    arbiter_.charge(egress.id, egress.lanes[lane].packets.front());
    send_from(egress, lane);
  }
  egress.scheduled = false;
  schedule(egress);
}

void Switch::send_from(Egress& egress, Lane lane) {
  LaneQueue& queue = egress.lanes[lane];
  pool_.pop(queue.packets, [&](Packet& packet) {
    release(packet, egress, lane);
    if (queue.bytes > queue.ecn.min) {
      [[unlikely]] mark(packet, queue, egress);
    }
    transmit(egress, packet);
  });
}

void Switch::release(const Packet& packet, Egress& egress, Lane lane) {
  LaneQueue& queue = egress.lanes[lane];
  const Bytes size = packet.size();
  if (queue.packets.empty()) egress.waiting ^= static_cast<std::uint16_t>(1U << lane);
  queue.bytes -= size;
  egress.queued -= size;
  if (buffer_.release(packet, lane, *this)) {
    [[unlikely]] set_pause(packet.port, lane, false);
  }
}

void Switch::mark(Packet& packet, const LaneQueue& queue, Egress& egress) {
  const EcnProfile& ecn = queue.ecn;
  if (packet.has(Packet::kMarked)) return;
  if (queue.bytes <= ecn.max &&
      !marking_.chance(ecn.probability * ((queue.bytes - ecn.min) / (ecn.max - ecn.min)))) {
    return;
  }
  packet.set(Packet::kMarked);
  ++egress.link.events().ecn_marks;
}

void Switch::read_queues(std::span<const PortId> ports, std::span<Bytes> queues) const {
  for (std::size_t i = 0; i < ports.size(); ++i) queues[i] = ports_[ports[i]].queued;
}

}  // namespace weft
