#include "nic/nic.hpp"

#include <bit>

#include "core/quantity_text.hpp"
#include "core/random.hpp"

namespace weft {
namespace {

/// A connection that has work, but whose lane sends nothing for this long, is given up. It has no
/// packet out to time out on, and other traffic could keep the run alive for ever.
constexpr Time kStarvation = 10_s;

/// The next lane after `last` that has its bit in `ready`.
Lane next_in_turn(unsigned ready, Lane last) {
  const unsigned later = ready & (~1U << last);
  return static_cast<Lane>(std::countr_zero(later != 0 ? later : ready));
}

}  // namespace

Nic::Nic(HostId host, std::span<const PortSetup> ports, std::size_t lanes,
         const Directory& directory, NicClient& client, Context& context)
    : host_(host), directory_(directory), client_(client), context_(context) {
  ports_.reserve(ports.size());
  for (const PortSetup& port : ports) ports_.emplace_back(port, lanes);
}

std::uint32_t Nic::connect(const ConnectionId& id, Lane lane) {
  const auto number = static_cast<std::uint32_t>(outbound_.size());
  Outbound& outbound =
      *outbound_.emplace_back(new Outbound{{id, number, lane, directory_}, {}, kNever, {}});
  const Agreement& agreement = outbound.queue_pair.agreement();
  for (const PathPlan& plan : directory_.paths(id)) {
    Path& path = outbound.paths.emplace_back();
    path.queue_pair = &outbound.queue_pair;
    path.control = agreement.control->make(
        {ports_[plan.port].link.setup().rate, plan.base_rtt, agreement.framing.frame()});
    path.port = plan.port;
    path.index = static_cast<std::uint8_t>(outbound.paths.size() - 1);
  }
  return number;
}

void Nic::post(std::uint32_t connection, Bytes size, std::vector<std::byte> payload) {
  Outbound& outbound = *outbound_[connection];
  if (!outbound.queue_pair.has_work()) outbound.busy_since = now_;
  outbound.queue_pair.post(size, std::move(payload));
  watch(outbound, now_ + kStarvation);
  offer_all(outbound);
}

[[gnu::flatten]] void Nic::step() {
  now_ = next_event_;
  while (!timers_.empty() && timers_.top().at <= now_) {
    const Timer timer = timers_.top();
    timers_.pop();
    fire(timer);
  }
  for (Egress& egress : ports_) {
    if (egress.due <= now_) serve(egress);
  }
  next_event_ = timers_.empty() ? kNever : timers_.top().at;
  for (const Egress& egress : ports_) next_event_ = std::min(next_event_, egress.due);
}

[[gnu::noinline]] void Nic::add_timer(const Timer& timer) {
  timers_.push(timer);
  next_event_ = std::min(next_event_, timer.at);
}

/// Deadlines mostly move later, which needs no new entry: the old one looks again when it fires.
void Nic::watch(Outbound& outbound, Time deadline) {
  if (deadline >= outbound.timer) return;
  outbound.timer = deadline;
  add_timer({deadline, outbound.queue_pair.header().connection, kNoPath});
}

void Nic::fire(const Timer& timer) {
  Outbound& outbound = *outbound_[timer.connection];
  Time& listed = timer.path == kNoPath ? outbound.timer : outbound.paths[timer.path].timer;
  if (listed != timer.at) return;
  listed = kNever;
  if (timer.path == kNoPath) return check_progress(outbound);
  offer(outbound.paths[timer.path]);
}

[[gnu::noinline]] void Nic::check_progress(Outbound& outbound) {
  QueuePair& queue_pair = outbound.queue_pair;
  if (!queue_pair.has_work()) return;
  const auto give_up = [&](const std::string& why) {
    queue_pair.fail();
    client_.on_failure(queue_pair.header().connection, why);
  };
  Sender& sender = queue_pair.sender();
  if (sender.deadline() <= now_) {
    ++counters_.timeouts;
    const RetryPolicy& retry = queue_pair.agreement().retry;
    if (!sender.on_timeout(now_)) {
      return give_up(fmt::format("its {} retries are spent, with no progress in {} each",
                                 retry.retries, to_text(retry.timeout)));
    }
    offer_all(outbound);
  }
  if (sender.deadline() != kNever) return watch(outbound, sender.deadline());

  Time last_served = outbound.busy_since;
  for (const Path& path : outbound.paths) {
    last_served =
        std::max(last_served, ports_[path.port].lanes[queue_pair.header().lane].last_served);
  }
  if (now_ - last_served >= kStarvation)
    return give_up("it could send nothing for " + to_text(kStarvation));
  watch(outbound, last_served + kStarvation);
}

void Nic::offer_all(Outbound& outbound) {
  for (Path& path : outbound.paths) offer(path);
}

/// Lists a path that may send, or sets its timer for when it may.
void Nic::offer(Path& path) {
  if (path.listed || !path.queue_pair->has_packet()) return;
  path.control->catch_up(now_);
  Egress& egress = ports_[path.port];
  const Packet& header = path.queue_pair->header();
  const Time paced_until = path.paced_until(egress.link.rate());
  if (paced_until <= now_) {
    egress.lanes[header.lane].push(path);
    egress.waiting |= 1U << header.lane;
    return schedule(egress);
  }
  // The control's timer may raise the rate, and so bring the send forward.
  const Time wake = std::min(paced_until, path.control->timer());
  if (wake >= path.timer) return;
  path.timer = wake;
  add_timer({wake, header.connection, path.index});
}

void Nic::schedule(Egress& egress) {
  if (egress.ready() == 0 && egress.replies.empty()) return;
  egress.due = std::max(now_, egress.link.free_at());
  next_event_ = std::min(next_event_, egress.due);
}

void Nic::serve(Egress& egress) {
  if (!egress.replies.empty()) {
    egress.link.transmit(context_, now_, pool_.pop(egress.replies));
  } else if (egress.ready() != 0) {
    egress.last_lane = next_in_turn(egress.ready(), egress.last_lane);
    PathQueue& queue = egress.lanes[egress.last_lane];
    Path& path = queue.pop();
    if (queue.empty()) egress.waiting ^= 1U << egress.last_lane;
    if (path.queue_pair->has_packet()) {
      queue.last_served = now_;
      send_data(egress, path);
    }
  }
  egress.due = kNever;
  schedule(egress);
}

void Nic::send_data(Egress& egress, Path& path) {
  QueuePair& queue_pair = *path.queue_pair;
  CongestionControl& control = *path.control;
  control.catch_up(now_);
  Packet packet;
  queue_pair.take_packet(now_, false, packet, context_);
  packet.path = path.index;
  control.on_send(now_, packet,
                  packet.extension == 0 ? nullptr : &context_.extensions()[packet.extension]);
  path.last_send = now_;
  path.last_size = packet.size();

  const bool resent = packet.has(Packet::kResent);
  ++(resent ? counters_.retransmits : counters_.data_packets);
  ++counters_.packets_sent;
  if (packet.has(Packet::kTraced)) [[unlikely]] {
    context_.trace(packet, {now_, resent ? TraceEvent::What::resent : TraceEvent::What::sent, host_,
                            path.port});
  }
  egress.link.transmit(context_, now_, packet);
  watch(*outbound_[packet.connection], queue_pair.sender().deadline());
  offer(path);
}

[[gnu::flatten]] void Nic::receive(const Packet& packet) {
  if (packet.kind == PacketKind::pause) {
    ports_[packet.port].link.receive_pause(packet);
    return schedule(ports_[packet.port]);
  }
  ++counters_.packets_received;
  if (packet.kind == PacketKind::data) {
    receive_data(packet);
  } else {
    receive_reply(packet);
  }
  context_.discard(packet);
}

Nic::Inbound& Nic::inbound_for(const Packet& packet) {
  const std::uint64_t key = mix(std::uint64_t{packet.src} << 32 | packet.connection);  // one to one
  if (key == last_key_) return *last_inbound_;
  std::unique_ptr<Inbound>& inbound = inbound_[key];
  if (!inbound) {
    const Agreement agreement = directory_.agree({packet.src, host_, packet.job, packet.stream});
    inbound.reset(new Inbound{Responder(agreement), client_.packet_latencies(packet.job)});
  }
  last_key_ = key;
  last_inbound_ = inbound.get();
  return *inbound;
}

void Nic::receive_data(const Packet& packet) {
  Inbound& inbound = inbound_for(packet);
  inbound.latencies.add((now_ - packet.sent_at).count());
  Packet reply;
  if (packet.has(Packet::kMarked) && inbound.responder.notify(packet, reply)) {
    ++counters_.cnps;
    send_reply(packet.port, reply);
  }
  const Reception reception = inbound.responder.receive(packet, reply, context_);
  if (reception.out_of_order) ++counters_.out_of_order;
  if (reception.replies) send_reply(packet.port, reply);
  for (int done = 0; done < reception.messages_completed; ++done) {
    client_.on_message_received({packet.src, host_, packet.job, packet.stream},
                                inbound.responder.take_message());
  }
}

void Nic::send_reply(PortId port, const Packet& reply) {
  Egress& egress = ports_[port];
  ++counters_.packets_sent;
  if (egress.due == kNever && egress.link.free_at() <= now_)
    return egress.link.transmit(context_, now_, reply);
  pool_.push(egress.replies, reply);
  schedule(egress);
}

void Nic::receive_reply(const Packet& reply) {
  Outbound& outbound = *outbound_[reply.connection];
  QueuePair& queue_pair = outbound.queue_pair;
  CongestionControl& control = *outbound.paths[reply.path].control;
  control.catch_up(now_);
  if (reply.kind == PacketKind::cnp) {
    control.on_cnp(now_);
  } else if (queue_pair.has_work()) {
    queue_pair.sender().on_reply(now_, reply);
    watch(outbound, queue_pair.sender().deadline());
    while (queue_pair.retire_message()) client_.on_message_sent(reply.connection);
  }
  offer_all(outbound);
}

std::int64_t Nic::queued_packets() const {
  std::int64_t count = 0;
  for (const Egress& egress : ports_)
    pool_.for_each(egress.replies, [&count](const Packet&) { ++count; });
  return count;
}

}  // namespace weft
