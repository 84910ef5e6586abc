#include "packet/link/port.hpp"

#include <bit>

namespace weft {

Port::Port(const PortSetup& setup)
    : transit_(setup.terms->delay + setup.terms->pipeline_out),
      peer_inbox_(setup.peer_inbox),
      peer_port_(setup.peer_port),
      peer_(setup.peer),
      terms_(setup.terms) {
  set_rate(terms_->rate);
  if (terms_->credits.lanes > 0) credits_ = std::make_unique<Credits>(terms_->credits);
}

Port::History& Port::begin_history() { return *(history_ = std::make_unique<History>()); }

void Port::set_rate(Rate rate) {
  cuts_through_ = terms_->cut_through_out && rate == terms_->rate;
  byte_time_ = wire_time(Bytes(1 << kFractionBits), rate).count();
}

void Port::transmit_pause(Context& context, Time now, unsigned lanes) {
  occupy(now, kPauseFrame);
  Packet frame;
  frame.kind = PacketKind::pause;
  frame.signal = lanes;
  context.send(peer_, peer_port_, free_at_ + terms_->delay, frame);
}

void Port::signal(Context& context, Time now, const Packet& frame) const {
  if (up()) {
    context.send(peer_, peer_port_, now + wire_time(1_B, terms_->rate) + terms_->delay, frame);
  }
}

void Port::receive_pause(const Packet& frame) {
  events().pauses_received += std::popcount(frame.signal & ~paused_lanes());
  set_paused(frame.at, frame.signal);
}

void Port::set_paused(Time now, unsigned lanes) {
  if (paused_lanes() != 0) events().paused_time += now - history_->paused_since;
  if (lanes != 0) history().paused_since = now;
  open_ = static_cast<std::uint16_t>((open_ | kAllLanes) & ~lanes);
}

void Port::receive_credit(const Packet& frame, unsigned waiting) {
  const unsigned starved = credits_->gain(frame.lane, frame.signal);
  if ((paused_lanes() & ~starved & waiting) != 0) ++events().credit_stalls;
  set_paused(frame.at, starved);
}

void Port::return_credit(Context& context, Time now, Lane lane, Bytes size) {
  send_credit(context, now, lane, credits_->free(lane, size));
}

void Port::send_credit(Context& context, Time now, Lane lane, std::int64_t blocks) const {
  Packet frame;
  frame.kind = PacketKind::credit;
  frame.lane = lane;
  frame.signal = static_cast<std::uint32_t>(blocks);
  signal(context, now, frame);
}

void Port::set_condition(Context& context, Time now, const PortCondition& condition) {
  const bool was_up = up();
  open_ = static_cast<std::uint16_t>(condition.up ? open_ | kUp : open_ & ~kUp);
  if (!std::exchange(is_impaired_, true)) {
    history().impairment = std::make_unique<Impairment>();
    history_->rate = terms_->rate;
  }
  impairment().counters = fault_counters();
  impairment().sent_before = sent_;
  impairment().set(condition);
  set_rate(history_->rate = condition.rate);
  if (was_up && !up()) ++impairment().counters.link_downs;
  if (!up()) set_paused(now, credits_ ? credits_->forfeit() : 0);
  if (!up() || was_up) return;
  impairment().up_since = now;
  for (Lane lane = 0; lane < terms_->credits.lanes; ++lane) {
    send_credit(context, now, lane, credits_->room(lane));
  }
}

bool Port::missed_outage(const Packet& packet) const {
  if (!up() || impairment().up_since == Time{}) return up();
  const Bytes awaited =
      terms_->cut_through_in ? std::min(packet.size(), kCutThroughHeader) : packet.size();
  const Time before_cable = packet.end_to_end()
                                ? terms_->pipeline_in + wire_time(awaited, terms_->rate)
                                : wire_time(1_B, terms_->rate);
  return packet.at - terms_->delay - before_cable >= impairment().up_since;
}

bool Port::admit(Context& context, const Packet& packet) {
  const bool credited = packet.has(Packet::kCredited);
  if (!is_impaired_ || missed_outage(packet)) {
    if (credited) credits_->hold(packet);
    if (!is_impaired_ || !packet.end_to_end() || !impairment().loses(packet, terms_->rate)) {
      return true;
    }
    // A loss leaks no credit.
    if (credited) return_credit(context, packet.at, packet.lane, packet.size());
  }
  if (packet.end_to_end()) {
    ++impairment().counters.lost_packets;
    impairment().counters.lost_bytes += packet.size();
  }
  return false;
}

PortCounters Port::read(Time now) const {
  PortCounters reading = history_ ? history_->events : PortCounters{};
  reading.tx_bytes = sent_;
  reading.tx_packets = packets_sent_;
  reading.peak_queue = std::max(reading.peak_queue, peak_queue_);
  if (paused_lanes() != 0) reading.paused_time += now - history_->paused_since;
  return reading;
}

FaultCounters Port::fault_counters() const {
  if (!is_impaired_) return {};
  FaultCounters reading = impairment().counters;
  const Bytes sent = sent_ - impairment().sent_before;
  reading.slowed += wire_time(sent, rate()) - wire_time(sent, terms_->rate);
  return reading;
}

}  // namespace weft
