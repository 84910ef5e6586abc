// The bus between a NIC's port and its host's memory, where it is slower than the link. That may
// be how the server was built, or a fault. Packets then leave with gaps, and arrivals wait in the
// port's buffer.
#pragma once

#include <array>
#include <deque>

#include "wire/packet.hpp"

namespace weft {

class HostBus {
 public:
  /// When healthy it carries `share` of the line rate. `lossless` has a bit for each lane that may
  /// not drop.
  HostBus(Rate line_rate, double share, unsigned lossless)
      : line_rate_(line_rate), healthy_(share), lossless_(lossless) {}

  /// Faults leave these shares of its healthy rate. An `intake` of 0 pauses every lossless lane.
  void impair(Time now, double feed, double intake);

  /// The gap after a packet that took so long to leave, and the part of it that a fault causes.
  Time gap_after(Time busy) const { return busy.scaled(1 / feed_) - busy; }
  Time lost_after(Time busy) const { return busy.scaled(1 / feed_) - busy.scaled(1 / healthy_); }

  /// Whether an arrival has to wait here.
  bool is_in_use() const { return intake_ < 1 || !packets_.empty(); }

  /// False if there is no room for it.
  bool push(Time now, const Packet& packet);
  /// When the first packet is taken in, or kNever.
  Time next() const { return next_; }
  Packet pop();

  /// The lanes that the peer should hold.
  unsigned pausing() const { return intake_ == 0 ? lossless_ : full_ & lossless_; }
  std::size_t size() const { return packets_.size(); }

 private:
  void start_next(Time now);

  Rate line_rate_;
  double healthy_;
  unsigned lossless_;
  double feed_ = healthy_;
  double intake_ = healthy_;
  Time next_ = kNever;
  unsigned full_ = 0;
  std::deque<Packet> packets_;
  std::array<Bytes, kPriorities> held_{};
};

}  // namespace weft
