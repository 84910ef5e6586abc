// What faults do to a NIC: dead links, drained planes, and a host that is slow to feed or to drain
// it.
#include <bit>

#include "packet/nic/nic.hpp"

namespace weft {

[[gnu::noinline]] void Nic::lose_to_fault(const Packet& packet, PortId port) {
  ++ports_[port].link.events().drops;
  context_.count_loss(packet, now_, host_, port);
  if (packet.has(Packet::kTraced)) {
    context_.trace(packet, {now_, TraceEvent::What::dropped, host_, port});
  }
  context_.discard(packet);
}

void Nic::set_condition(Time now, PortId port, const PortCondition& condition) {
  now_ = now;
  impaired_ = true;
  Egress& egress = ports_[port];
  const bool was_up = egress.link.up();
  egress.link.set_condition(context_, now, condition);
  if (!egress.slow_host && (condition.feed < 1 || condition.intake < 1)) {
    const PortTerms& terms = egress.link.terms();
    egress.slow_host.reset(new SlowHost{HostBus(terms.rate, 1, terms.paused_by_pfc)});
  }
  if (egress.slow_host) {
    egress.slow_host->bus.impair(now, condition.feed, condition.intake);
    if (!condition.up) egress.slow_host->pausing = 0;  // the peer forgets
    mind_intake(port);
  }
  if (condition.up == was_up) return;
  while (!egress.replies.empty()) {
    pool_.pop(egress.replies, [&](const Packet& reply) { lose_to_fault(reply, port); });
  }
  review_paths();
  schedule(egress);
}

void Nic::steer(Time now, const Avoidance* avoidance) {
  now_ = now;
  avoidance_ = avoidance;
  review_paths();
}

void Nic::review_paths() {
  for (const auto& outbound : outbound_) {
    open_paths(*outbound);
    offer_all(*outbound);
  }
}

/// A drained path is still better than none.
void Nic::open_paths(Outbound& outbound) {
  const HostId peer = outbound.queue_pair().header().dst;
  const auto is_up = [this](const Path& path) { return ports_[path.port].link.up(); };
  const auto is_preferred = [&](const Path& path) {
    return is_up(path) && (avoidance_ == nullptr || !avoidance_->avoids(host_, path.port, peer));
  };
  const bool has_choice = std::ranges::any_of(outbound.paths(), is_preferred);
  const bool was_cut_off = outbound.is_cut_off();
  for (Path& path : outbound.paths()) {
    const bool open = has_choice ? is_preferred(path) : is_up(path);
    if (open != path.link_up) outbound.set_link(path, open);
  }
  if (was_cut_off && !outbound.is_cut_off()) outbound.note_reconnection(now_);
}

/// A slow host has the next packet ready only some time after the last has left.
[[gnu::noinline]] void Nic::await_feed(Egress& egress, PortId port) {
  const Time busy = egress.link.free_at() - now_;
  const Time wait = egress.slow_host->bus.gap_after(busy);
  if (wait <= Time{}) return;
  egress.starved = ~0U;
  const Time lost = egress.slow_host->bus.lost_after(busy);
  if (lost > Time{}) egress.link.count_slowdown(lost);
  add_timer({egress.link.free_at() + wait, Timer::For::feed, static_cast<std::uint8_t>(port)});
}

void Nic::hold_back(const Packet& packet) {
  Egress& egress = ports_[packet.port];
  if (!egress.slow_host->bus.push(now_, packet)) {
    ++egress.link.events().rx_discards;
    return lose_to_fault(packet, packet.port);
  }
  mind_intake(packet.port);
}

void Nic::take_in(PortId port) {
  SlowHost& slow = *ports_[port].slow_host;
  if (slow.timer <= now_) slow.timer = kNever;
  if (slow.bus.next() == now_) {
    const Packet packet = slow.bus.pop();
    if (accept(packet)) process(packet);
  }
  mind_intake(port);
}

void Nic::mind_intake(PortId port) {
  Port& link = ports_[port].link;
  SlowHost& slow = *ports_[port].slow_host;
  arm(slow.timer, {slow.bus.next(), Timer::For::intake, static_cast<std::uint8_t>(port)});
  const unsigned lanes = slow.bus.pausing();
  if (lanes == slow.pausing || !link.up()) return;
  link.events().pfc_pauses += std::popcount(lanes & ~std::exchange(slow.pausing, lanes));
  Packet frame;
  frame.kind = PacketKind::pause;
  frame.signal = lanes;
  link.signal(context_, now_, frame);
}

}  // namespace weft
