#include "link/port.hpp"

#include <bit>

namespace weft {

Port::Port(const PortSetup& setup)
    : transit_(setup.delay + setup.pipeline_out),
      peer_(setup.peer),
      peer_port_(setup.peer_port),
      setup_(setup) {
  set_rate(setup.rate);
}

void Port::set_rate(Rate rate) {
  rate_ = rate;
  byte_time_ = wire_time(Bytes(1 << kFractionBits), rate).count();
}

void Port::transmit_pause(Context& context, Time now, unsigned lanes) {
  occupy(now, kPauseFrame);
  Packet frame;
  frame.kind = PacketKind::pause;
  frame.signal = lanes;
  context.send(peer_, peer_port_, free_at_ + setup_.delay, frame);
}

void Port::signal(Context& context, Time now, const Packet& frame) const {
  if (up_) context.send(peer_, peer_port_, now + wire_time(1_B, setup_.rate) + setup_.delay, frame);
}

void Port::receive_pause(const Packet& frame) {
  counters.pauses_received += std::popcount(frame.signal & ~paused_lanes());
  set_paused(frame.at, frame.signal);
}

void Port::set_paused(Time now, unsigned lanes) {
  if (paused_ != 0) counters.paused_time += now - paused_since_;
  paused_since_ = now;
  paused_ = static_cast<std::uint8_t>(lanes);
}

void Port::set_condition(Time now, const PortCondition& condition) {
  if (condition.up && !up_) up_since_ = now;
  if (!condition.up) set_paused(now, 0);
  up_ = condition.up;
  set_rate(condition.rate);
  loss_ = condition.loss;
  random_ = condition.seed.stream();
}

bool Port::loses(const Packet& packet) {
  if (!up_) return true;
  const Time pipelines = packet.end_to_end() ? setup_.pipeline_in : Time{};
  if (packet.at - pipelines - setup_.delay < up_since_) return true;
  return loss_ > 0 && packet.end_to_end() && random_.chance(loss_);
}

PortCounters Port::read(Time now) const {
  PortCounters reading = counters;
  if (paused_ != 0) reading.paused_time += now - paused_since_;
  return reading;
}

Bytes pfc_headroom(const PortSetup& port, Bytes largest_frame) {
  // The frame that crossed the threshold, one that the pause waits behind, and one that the
  // peer has begun; the pause itself; and a round trip of cable and pipeline.
  return largest_frame * 3 + kPauseFrame + bytes_in(port.delay * 2 + port.pipeline_in, port.rate);
}

}  // namespace weft
