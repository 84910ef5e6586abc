#include "packet/nic/outbound.hpp"

#include <algorithm>
#include <bit>

namespace weft {
namespace {

/// Paths that no congestion control probes are still checked this many base RTTs apart.
constexpr std::int64_t kRttsBetweenChecks = 8;

/// So many lost packets with no reply between them mean that the plane is gone, not one path in it.
constexpr int kLossesToFail = 8;

/// The wait for a reply doubles after so many silences. A transport that backs off may wait for
/// minutes, and probing all that time would take a run hours.
constexpr int kSilencesToBackOff = 256;
constexpr Time kLongestSilence = 120_s;

/// A receiver's regular ACKs may all fall on other planes, and a quarter of a long path's window is
/// too much to leave idle.
constexpr Bytes kMostUnheard = 128_KiB;

/// No other path avoids the receiver's own link, so a trim there says nothing against this one.
Spray::Echo echo_of(const Packet& reply) {
  if (reply.has(Packet::kTrimmed) && !reply.has(Packet::kLastHop)) return Spray::Echo::trimmed;
  return reply.has(Packet::kMarked) ? Spray::Echo::marked : Spray::Echo::clear;
}

}  // namespace

Outbound::Outbound(const ConnectionId& id, std::uint32_t number, Lane lane,
                   const Directory& directory)
    : queue_pair_(id, number, lane, directory) {
  const std::vector<PathPlan> plans = directory.paths(id, agreement());
  queue_pair_.open(plans);
  paths_.resize(plans.size());
  for (std::size_t index = 0; index < plans.size(); ++index) {
    Path& path = paths_[index];
    path.owner = this;
    path.control = agreement().control->make(plans[index].facts);
    if (agreement().transport->make_spray) {
      path.spray = agreement().transport->make_spray(Seed(queue_pair_.header().entropy).of(index),
                                                     plans.size());
    }
    path.port = plans[index].port;
    path.index = static_cast<std::uint8_t>(index);
    path.base_rtt = plans[index].facts.base_rtt;
    const bool has_replies = agreement().transport->has_acks();
    if ((plans.size() > 1 && has_replies) || path.control->probe_gap() != kNever) {
      path.next_probe = Time{};
    }
  }
  if (agreement().transport->make_spray && plans.size() > 1) latest_echo_.resize(plans.size());
  turn_ = home_ = static_cast<std::uint8_t>(pick(mix(queue_pair_.header().entropy), plans.size()));
  rebalance();
}

/// If every path seems dead, all that have a link are used, so that the transport's retries decide.
void Outbound::rebalance() {
  std::uint32_t up = 0;
  std::uint32_t alive = 0;
  for (const Path& path : paths_) {
    if (path.link_up) up |= 1U << path.index;
    if (path.link_up && !is_dead(path)) alive |= 1U << path.index;
  }
  if (trouble_ && trouble_->suspicion) alive = trouble_->suspicion->trusted_among(alive);
  open_ = usable_ = alive != 0 ? alive : up;
  const Balancing balancing = agreement().planes.balancing;
  if (balancing == Balancing::adaptive || usable_ == 0) return;
  const std::uint32_t from_here = usable_ & ~0U << (balancing == Balancing::hash ? home_ : turn_);
  turn_ = static_cast<std::uint8_t>(std::countr_zero(from_here != 0 ? from_here : usable_));
  open_ = 1U << turn_;
}

void Outbound::make_data(Time now, Path& path, Packet& packet, Context& context) {
  CongestionControl& control = *path.control;
  queue_pair_.take_packet(now, packet, context);
  packet.path = path.index;
  if (path.spray) packet.entropy = path.spray->next();
  if (now >= path.next_probe && path.probe_sent == kNever) flag_as_probe(now, path, packet);
  path.sent += packet.size();
  const Bytes unrequested = path.sent - path.requested;
  const auto may_go_unheard = [&] {
    return unrequested >= kMostUnheard && paths_.size() > 1 && control.window() != Bytes::max();
  };
  if (path.window_is_full() || unrequested >= control.window() / 4 || may_go_unheard()) {
    packet.set(Packet::kAckRequest);
  }
  if (packet.has(Packet::kAckRequest)) path.requested = path.sent;
  packet.count = static_cast<std::uint32_t>(path.sent.count());
  path.last_send = std::max(path.last_send, now);  // a pause may have put it ahead
  path.last_size = packet.size();
  if (trouble_ && trouble_->suspicion) [[unlikely]] {
    trouble_->suspicion->on_send(queue_pair_.sender().next(), path.index, now);
  }
  queue_pair_.sender().on_send(now, packet);
  control.on_send(now, packet, context.extension_of(packet));
  if (agreement().planes.balancing == Balancing::round_robin) {
    turn_ = static_cast<std::uint8_t>((turn_ + 1U) % paths_.size());
    rebalance();
  }
}

void Outbound::make_probe(Time now, Path& path, Packet& packet, Context& context) {
  packet = queue_pair_.header();
  packet.kind = PacketKind::probe;
  packet.flags &= static_cast<std::uint16_t>(~Packet::kTraced);
  packet.sent_at = now;
  packet.path = path.index;
  packet.count = static_cast<std::uint32_t>(path.sent.count());
  packet.resize(
      std::max(agreement().framing.header + agreement().transport->probe_beyond_header, 1_B));
  if (agreement().addressed) packet.extension = context.extensions().acquire();
  packet.set(Packet::kEmpty);
  if (std::exchange(path.probe_due, false)) {
    if (path.spray) {
      // Probes and resends that took strict turns could leave every resend the dead one of two
      // ways.
      if (mix(static_cast<std::uint64_t>(now.count())) % 2 == 0) path.spray->next();
      packet.entropy = path.spray->next();
    }
    flag_as_probe(now, path, packet);
    path.requested = path.sent;
  } else {
    packet.entropy = path.spray->take_test(now);
  }
  path.control->on_send(now, packet, context.extension_of(packet));
}

void Outbound::flag_as_probe(Time now, Path& path, Packet& packet) const {
  packet.set(Packet::kProbe);
  packet.set(Packet::kAckRequest);
  path.probe_sent = now;
  const Time patience = doubled(agreement().planes.probe_timeout,
                                path.silences / kSilencesToBackOff, kLongestSilence);
  // The transport's own probes may come more often than that, and must not put off the verdict.
  path.silent_at = std::min(path.silent_at, now + patience);
  if (path.next_probe != kNever) {
    path.next_probe = now + std::min(path.control->probe_gap(), path.base_rtt * kRttsBetweenChecks);
  }
}

void Outbound::hear_from(Time now, Path& path, const Packet& reply) {
  // A probe that a much later packet has overtaken is lost, or too old to matter.
  const bool probe_is_done = reply.has(Packet::kProbe)
                                 ? reply.sent_at >= path.probe_sent
                                 : reply.sent_at - path.base_rtt * 2 > path.probe_sent;
  if (probe_is_done) path.probe_sent = kNever;
  path.silent_at = path.probe_sent == kNever ? kNever : now + agreement().planes.probe_timeout;
  path.losses = 0;
  if (path.spray) {
    if (!latest_echo_.empty()) {
      latest_echo_[path.index] = std::max(latest_echo_[path.index], reply.sent_at);
    }
    if (is_dead(path)) path.spray->forget();
    path.spray->on_echo(~reply.entropy, echo_of(reply));
  }
  if (std::exchange(path.silences, 0) > 0) rebalance();
}

void Outbound::on_reply(Time now, const Packet& reply, Context& context) {
  now_ = now;
  Path& path = paths_[reply.path];
  CongestionControl& control = *path.control;
  control.catch_up(now);
  if (reply.kind == PacketKind::cnp) return control.on_cnp(now);

  hear_from(now, path, reply);
  if (trouble_ || reply.has(Packet::kResent)) [[unlikely]] {
    learn_in_trouble(now, reply);
  } else {
    queue_pair_.sender().on_reply(now, reply, *this);
  }
  if (agreement().transport->feedback == Transport::Feedback::cumulative) {
    // The echoed count covers all that went before on this path, lost or not.
    const Bytes settled = std::max(Bytes(unwrap(reply.count, path.settled.count())), path.settled);
    path.delivered += settled - std::exchange(path.settled, settled);
    if (reply.kind == PacketKind::nak) {
      control.on_loss(now, Loss::gap, agreement().framing.frame(), path.in_flight());
    }
  }
  if (!agreement().control->reads_acks || reply.has(Packet::kTrimmed)) return;
  Ack ack{now,
          reply,
          now - reply.sent_at,
          std::exchange(path.delivered, 0_B),
          path.in_flight(),
          reply.sent_at >= path.round_began};
  if (ack.ends_round) path.round_began = now;
  if (reply.extension != 0) ack.header = context.extensions()[reply.extension].header;
  control.on_ack(ack);
}

void Outbound::on_delivered(const Transmission& transmission) {
  Path& path = paths_[transmission.path];
  path.settled += Bytes(transmission.wire_bytes);
  path.delivered += Bytes(transmission.wire_bytes);
}

void Outbound::on_lost(const Transmission& transmission, Loss how) {
  Path& path = paths_[transmission.path];
  path.settled += Bytes(transmission.wire_bytes);
  path.control->catch_up(now_);
  path.control->on_loss(now_, how, Bytes(transmission.wire_bytes), path.in_flight());
  if (how == Loss::trimmed || !path.spray) return;
  path.spray->on_lost(now_, transmission.entropy);
  // A plane that has delivered a later packet has lost a path, and is not gone itself.
  if (paths_.size() == 1 || transmission.sent_at < latest_echo_[path.index]) return;
  if (++path.losses != kLossesToFail) return;
  path.silences = std::max(path.silences, agreement().planes.probes_to_fail);
  path.probe_due = path.link_up;
  rebalance();
}

/// Pacing counts from a path's last packet.
void Outbound::pause_until(Time time) {
  for (Path& path : paths_) path.last_send = std::max(path.last_send, time);
}

bool Outbound::on_timeout(Time now) {
  now_ = now;
  trouble();
  Sender& sender = queue_pair_.sender();
  const bool was_probing = sender.doubt() == Sender::Doubt::probing;
  const bool goes_on = sender.on_timeout(now, *this);
  if (sender.doubt() == Sender::Doubt::probing) {
    probe_every_path(now, !was_probing);
    return goes_on;
  }
  if (agreement().transport->feedback != Transport::Feedback::cumulative) return goes_on;
  suspect_a_plane(now);
  for (Path& path : paths_) {
    if (path.in_flight() == 0_B) continue;
    path.control->catch_up(now);
    path.control->on_loss(now, Loss::timeout, agreement().framing.frame(), path.in_flight());
    // Only a reply frees the window, so that a dead plane swallows nothing more.
    if (path.window_is_full() && (paths_.size() == 1 || path.silent_at == kNever)) {
      path.probe_due = true;
    }
  }
  return goes_on;
}

void Outbound::on_silence(Time now, Path& path) {
  path.probe_sent = path.silent_at = kNever;
  // The transport repeats its own probes, at its own pace.
  const bool needs_reply = paths_.size() > 1 || path.next_probe != kNever || path.window_is_full();
  if (!queue_pair_.has_work() || !needs_reply) return;
  ++path.silences;
  path.probe_due = true;
  rebalance();
  review_answers(now);
}

void Outbound::set_link(Path& path, bool up) {
  path.link_up = up;
  if (up && path.spray) path.spray->forget();
  path.probe_due =
      up && (path.in_flight() > 0_B || is_dead(path)) && agreement().transport->has_acks();
  rebalance();
}

}  // namespace weft
