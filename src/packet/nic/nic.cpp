#include "packet/nic/nic.hpp"

#include <bit>

#include "runtime/giving_up.hpp"

namespace weft {
namespace {

/// The next lane after `last` that has its bit in `ready`.
Lane next_lane(unsigned ready, Lane last) {
  const unsigned later = ready & (~1U << last);
  return static_cast<Lane>(std::countr_zero(later != 0 ? later : ready));
}

bool is_unacknowledged(const Outbound& outbound) {
  return !outbound.agreement().transport->has_acks();
}

}  // namespace

Nic::Nic(HostId host, std::span<const PortSetup> ports, double bus_share, std::size_t lanes,
         const Directory& directory, NicClient& client, Context& context)
    : host_(host),
      has_planes_(ports.size() != 1),
      impaired_(bus_share < 1),
      directory_(directory),
      client_(client),
      context_(context) {
  ports_.reserve(ports.size());
  for (const PortSetup& port : ports) {
    Egress& egress = ports_.emplace_back(port, lanes);
    if (impaired_) {
      egress.slow_host.reset(
          new SlowHost{HostBus(port.terms->rate, bus_share, port.terms->paused_by_pfc)});
    }
  }
}

std::uint32_t Nic::connect(const ConnectionId& id, Lane lane) {
  const auto number = static_cast<std::uint32_t>(outbound_.size());
  Outbound& outbound =
      *outbound_.emplace_back(std::make_unique<Outbound>(id, number, lane, directory_));
  open_paths(outbound);
  return number;
}

void Nic::post(std::uint32_t connection, Bytes size, std::vector<std::byte> payload) {
  Outbound& outbound = *outbound_[connection];
  if (!outbound.queue_pair().has_work()) outbound.busy_since = now_;
  outbound.queue_pair().post(size, std::move(payload));
  watch(outbound, now_ + kStarvation);
  offer_all(outbound);
}

[[gnu::flatten]] void Nic::work_until(Time time, const Time& alarm) {
  while (next_event_ <= time && next_event_ <= alarm) {
    now_ = next_event_;
    if (next_timer_ <= now_) [[unlikely]] {
      fire_timers();
    }
    if (has_planes_) {
      serve_in_turn();
      continue;
    }
    Egress& first = ports_[0];
    if (first.due <= now_) serve(first);
    next_event_ = std::min(next_timer_, first.due);
  }
}

[[gnu::noinline]] void Nic::fire_timers() {
  while (next_timer_ <= now_) {
    const Timer timer = timers_.top();
    timers_.pop();
    next_timer_ = timers_.empty() ? kNever : timers_.top().at;
    fire(timer);
  }
}

/// Idle ports take turns to go first, or short messages would all use the first plane.
[[gnu::noinline, gnu::flatten]] void Nic::serve_in_turn() {
  std::size_t port = first_port_;
  for (std::size_t left = ports_.size(); left > 0; --left) {
    Egress& egress = ports_[port];
    port = port + 1 == ports_.size() ? 0 : port + 1;
    if (egress.due <= now_ && serve(egress)) first_port_ = static_cast<std::uint8_t>(port);
  }
  next_event_ = next_timer_;
  for (const Egress& egress : ports_) next_event_ = std::min(next_event_, egress.due);
}

[[gnu::noinline]] void Nic::add_timer(const Timer& timer) {
  timers_.push(timer);
  next_timer_ = std::min(next_timer_, timer.at);
  next_event_ = std::min(next_event_, timer.at);
}

[[gnu::noinline]] void Nic::fire(const Timer& timer) {
  if (timer.purpose == Timer::For::kernel) {
    return process(in_kernel_.extract(in_kernel_.begin()).mapped());
  }
  if (timer.purpose == Timer::For::intake) return take_in(timer.path);
  if (timer.purpose == Timer::For::feed) {
    ports_[timer.path].starved = 0;
    return schedule(ports_[timer.path]);
  }
  Outbound& outbound = *outbound_[timer.connection];
  Path& path = outbound.paths()[timer.path];
  const auto is_current = [&timer](Time& listed) {
    return listed == timer.at && std::exchange(listed, kNever) == timer.at;
  };
  if (timer.purpose == Timer::For::pacing) {
    if (is_current(path.pace_timer)) offer(path);
  } else if (timer.purpose == Timer::For::progress) {
    if (is_current(outbound.timer)) check_progress(outbound);
  } else if (is_current(path.silence_timer)) {
    if (path.silent_at > now_) return watch_silence(path);
    outbound.on_silence(now_, path);
    watch(outbound, outbound.queue_pair().sender().deadline());
    offer_all(outbound);
  }
}

void Nic::check_progress(Outbound& outbound) {
  QueuePair& queue_pair = outbound.queue_pair();
  if (is_unacknowledged(outbound)) retire_messages(outbound);
  if (!queue_pair.has_work()) return;
  const auto give_up = [&](const std::string& why) {
    queue_pair.fail();
    ++counters_.failures;
    client_.on_failure(outbound.number(), why);
  };
  const Sender& sender = queue_pair.sender();
  if (sender.deadline() <= now_) {
    if (sender.deadline_is_timeout()) ++counters_.timeouts;
    if (!outbound.on_timeout(now_)) {
      return give_up(reason_retries_spent(sender.retries_spent()));
    }
    offer_all(outbound);
  }
  if (sender.deadline() != kNever) return watch(outbound, sender.deadline());

  Time last_served = outbound.busy_since;
  for (const Path& path : outbound.paths()) {
    last_served = std::max(last_served, ports_[path.port].lanes[outbound.lane()].last_served);
  }
  if (now_ - last_served >= kStarvation) {
    return give_up(reason_starved());
  }
  watch(outbound, last_served + kStarvation);
}

void Nic::retire_messages(Outbound& outbound) {
  while (outbound.queue_pair().retire_message()) client_.on_message_sent(outbound.number());
}

void Nic::offer_all(Outbound& outbound) {
  if (!outbound.queue_pair().has_work()) return;
  if (outbound.is_cut_off() && !is_unacknowledged(outbound)) [[unlikely]] {
    // A timer that runs already may have backed off.
    Sender& sender = outbound.queue_pair().sender();
    if (sender.deadline() == kNever) sender.expect_progress(now_);
    return watch(outbound, sender.deadline());
  }
  for (Path& path : outbound.paths()) offer(path);
}

/// Whether a path may send now. If not, it sets a timer for when it may.
bool Nic::is_ready(Path& path) {
  Outbound& outbound = *path.owner;
  if (path.probe_due) {
    [[unlikely]] return true;
  }
  if (!outbound.queue_pair().has_packet()) return false;
  if (!outbound.may_use(path)) [[unlikely]] {
    return path.link_up && outbound.is_dead(path) && await_reply(path);
  }
  path.control->catch_up(now_);
  Time wake = path.control->timer();  // it may raise the rate or the window
  bool must_probe = false;
  if (path.window_is_full()) {
    must_probe = await_reply(path);
  } else {
    const Time paced_until =
        path.paced_until(ports_[path.port].link.rate(), outbound.agreement().max_rate);
    if (paced_until <= now_) return true;
    wake = std::min(wake, paced_until);
  }
  arm(path.pace_timer, {wake, Timer::For::pacing, path.index, outbound.number()});
  return must_probe;
}

/// A path that can do nothing without a reply must get one, or notice that none comes. True if
/// it must send a probe.
[[gnu::noinline]] bool Nic::await_reply(Path& path) {
  // Its silence may have ended while the connection was idle, when nothing is probed.
  const Time probe_timeout = path.owner->agreement().planes.probe_timeout;
  const bool is_overdue = path.silent_at == kNever && now_ - path.last_send > probe_timeout;
  if ((path.is_stuck() || is_overdue) && path.probe_sent == kNever) {
    path.probe_due = true;
    return true;
  }
  if (path.silent_at == kNever) path.silent_at = now_ + probe_timeout;
  watch_silence(path);
  return false;
}

void Nic::list(Path& path) {
  Egress& egress = ports_[path.port];
  const Lane lane = path.owner->lane();
  egress.lanes[lane].push(path);
  egress.waiting |= 1U << lane;
  schedule(egress);
}

void Nic::schedule(Egress& egress) {
  if (egress.ready() == 0 && egress.replies.empty()) return;
  egress.due = std::max(now_, egress.link.free_at());
  next_event_ = std::min(next_event_, egress.due);
}

/// True if it sent from a path.
bool Nic::serve(Egress& egress) {
  bool sent = false;
  if (!egress.replies.empty()) {
    pool_.pop(egress.replies,
              [&](const Packet& reply) { egress.link.transmit(context_, now_, reply); });
  } else if (egress.ready() != 0) {
    egress.last_lane = next_lane(egress.ready(), egress.last_lane);
    PathQueue& queue = egress.lanes[egress.last_lane];
    Path& path = queue.front();
    sent = send_from(egress, path);
    if (sent) queue.last_served = now_;
    last_path_ = &path;
    last_outbound_ = path.owner;
    if (is_ready(path)) {
      queue.rotate();
    } else {
      queue.pop();
      if (queue.empty()) egress.waiting ^= 1U << egress.last_lane;
    }
  }
  const bool has_more = egress.ready() != 0 || !egress.replies.empty();
  egress.due = has_more ? std::max(now_, egress.link.free_at()) : kNever;
  return sent;
}

/// Things may have changed since the path was listed, so it may have nothing to send after all.
bool Nic::send_from(Egress& egress, Path& path) {
  Outbound& outbound = *path.owner;
  QueuePair& queue_pair = outbound.queue_pair();
  path.control->catch_up(now_);
  if (path.wants_probe(now_)) {
    [[unlikely]] return send_probe(egress, path);
  }
  if (!queue_pair.has_packet() || !outbound.may_use(path) || path.window_is_full()) return false;
  Packet packet;
  outbound.make_data(now_, path, packet, context_);
  const bool resent = packet.has(Packet::kResent);
  ++(resent ? counters_.retransmits : counters_.data_packets);
  if (packet.has(Packet::kTraced)) [[unlikely]] {
    context_.trace(packet, {now_, resent ? TraceEvent::What::resent : TraceEvent::What::sent, host_,
                            path.port});
  }
  if (Path* next = outbound.next_in_turn(); next != nullptr && next != &path) offer(*next);
  transmit(egress, path, packet);
  return true;
}

[[gnu::noinline]] bool Nic::send_probe(Egress& egress, Path& path) {
  if (!path.owner->queue_pair().has_work() || !path.link_up) {
    path.probe_due = false;
    return false;
  }
  Packet probe;
  path.owner->make_probe(now_, path, probe, context_);
  transmit(egress, path, probe);
  return true;
}

void Nic::transmit(Egress& egress, Path& path, const Packet& packet) {
  Outbound& outbound = *path.owner;
  ++counters_.packets_sent;
  if (packet.has(Packet::kCredited)) {
    [[unlikely]] egress.link.spend_credit(now_, packet);
  }
  egress.link.transmit(context_, now_, packet);
  if (impaired_ && egress.slow_host) [[unlikely]] {
    await_feed(egress, path.port);
  }
  if (packet.has(Packet::kProbe)) watch_silence(path);
  // With no ACK to wait for, a message is done when its last bit has left.
  watch(outbound, packet.has(Packet::kLast) && is_unacknowledged(outbound)
                      ? egress.link.free_at()
                      : outbound.queue_pair().sender().deadline());
}

}  // namespace weft
