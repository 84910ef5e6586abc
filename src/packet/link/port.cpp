#include "packet/link/port.hpp"

#include <bit>

namespace weft {

Port::Port(const PortSetup& setup)
    : transit_(setup.delay + setup.pipeline_out),
      peer_inbox_(setup.peer_inbox),
      peer_port_(setup.peer_port),
      peer_(setup.peer),
      setup_(setup) {
  set_rate(setup.rate);
  if (setup.credits.lanes > 0) credits_ = std::make_unique<Credits>(setup.credits);
}

void Port::set_rate(Rate rate) {
  rate_ = rate;
  cuts_through_ = setup_.cut_through_out && rate == setup_.rate;
  byte_time_ = wire_time(Bytes(1 << kFractionBits), rate).count();
}

void Port::transmit_pause(Context& context, Time now, unsigned lanes) {
  occupy(now, kPauseFrame);
  Packet frame;
  frame.kind = PacketKind::pause;
  frame.signal = lanes;
  context.send(setup_.peer, peer_port_, free_at_ + setup_.delay, frame);
}

void Port::signal(Context& context, Time now, const Packet& frame) const {
  if (up()) {
    context.send(setup_.peer, peer_port_, now + wire_time(1_B, setup_.rate) + setup_.delay, frame);
  }
}

void Port::receive_pause(const Packet& frame) {
  counters.pauses_received += std::popcount(frame.signal & ~paused_lanes());
  set_paused(frame.at, frame.signal);
}

void Port::set_paused(Time now, unsigned lanes) {
  if (paused_lanes() != 0) counters.paused_time += now - paused_since_;
  paused_since_ = now;
  open_ = static_cast<std::uint16_t>((open_ | kAllLanes) & ~lanes);
}

void Port::receive_credit(const Packet& frame, unsigned waiting) {
  const unsigned starved = credits_->gain(frame.lane, frame.signal);
  if ((paused_lanes() & ~starved & waiting) != 0) ++counters.credit_stalls;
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
  if (!impairment_) impairment_ = std::make_unique<Impairment>();
  impairment_->counters = fault_counters();
  impairment_->sent_before = counters.tx_bytes;
  impairment_->set(condition);
  set_rate(condition.rate);
  if (was_up && !up()) ++impairment_->counters.link_downs;
  if (!up()) set_paused(now, credits_ ? credits_->forfeit() : 0);
  if (!up() || was_up) return;
  impairment_->up_since = now;
  for (Lane lane = 0; lane < setup_.credits.lanes; ++lane) {
    send_credit(context, now, lane, credits_->room(lane));
  }
}

bool Port::missed_outage(const Packet& packet) const {
  if (!up() || impairment_->up_since == Time{}) return up();
  const Bytes awaited =
      setup_.cut_through_in ? std::min(packet.size(), kCutThroughHeader) : packet.size();
  const Time before_cable = packet.end_to_end()
                                ? setup_.pipeline_in + wire_time(awaited, setup_.rate)
                                : wire_time(1_B, setup_.rate);
  return packet.at - setup_.delay - before_cable >= impairment_->up_since;
}

bool Port::admit(Context& context, const Packet& packet) {
  const bool credited = packet.has(Packet::kCredited);
  if (!impairment_ || missed_outage(packet)) {
    if (credited) credits_->hold(packet);
    if (!impairment_ || !packet.end_to_end() || !impairment_->loses(packet, setup_.rate)) {
      return true;
    }
    // A loss leaks no credit.
    if (credited) return_credit(context, packet.at, packet.lane, packet.size());
  }
  if (packet.end_to_end()) {
    ++impairment_->counters.lost_packets;
    impairment_->counters.lost_bytes += packet.size();
  }
  return false;
}

PortCounters Port::read(Time now) const {
  PortCounters reading = counters;
  reading.peak_queue = std::max(reading.peak_queue, earlier_peak_);
  if (paused_lanes() != 0) reading.paused_time += now - paused_since_;
  return reading;
}

FaultCounters Port::fault_counters() const {
  if (!impairment_) return {};
  FaultCounters reading = impairment_->counters;
  const Bytes sent = counters.tx_bytes - impairment_->sent_before;
  reading.slowed += wire_time(sent, rate_) - wire_time(sent, setup_.rate);
  return reading;
}

}  // namespace weft
