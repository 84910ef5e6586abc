#include "link/port.hpp"

#include <bit>

namespace weft {

Port::Port(const PortSetup& setup)
    : transit_(setup.delay + setup.pipeline_out),
      byte_time_(wire_time(Bytes(1 << kFractionBits), setup.rate).count()),
      peer_(setup.peer),
      peer_port_(setup.peer_port),
      setup_(setup) {}

void Port::transmit_pause(Context& context, Time now, unsigned lanes) {
  occupy(now, kPauseFrame);
  Packet frame;
  frame.kind = PacketKind::pause;
  frame.signal = lanes;
  context.send(peer_, peer_port_, free_at_ + setup_.delay, frame);
}

void Port::receive_pause(const Packet& frame) {
  if (paused_ != 0) counters.paused_time += frame.at - paused_since_;
  paused_since_ = frame.at;
  counters.pauses_received += std::popcount(frame.signal & ~paused_lanes());
  paused_ = static_cast<std::uint8_t>(frame.signal);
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
