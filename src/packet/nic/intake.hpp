// The receive buffer of a NIC port whose host takes packets in more slowly than they arrive.
#pragma once

#include <array>
#include <deque>

#include "wire/packet.hpp"

namespace weft {

class Intake {
 public:
  /// `lossless` has a bit for each lane that may not drop.
  Intake(Rate line_rate, unsigned lossless) : line_rate_(line_rate), lossless_(lossless) {}

  /// 0 stops it, and pauses every lossless lane at once.
  void set_share(Time now, double share);
  /// Whether an arrival has to wait here.
  bool is_in_use() const { return share_ < 1 || !packets_.empty(); }

  /// False if there is no room for it.
  bool push(Time now, const Packet& packet);
  /// When the first packet is taken in, or kNever.
  Time next() const { return next_; }
  Packet pop();

  /// The lanes that the peer should hold.
  unsigned pausing() const { return share_ == 0 ? lossless_ : full_ & lossless_; }
  std::size_t size() const { return packets_.size(); }

 private:
  void start_next(Time now);

  Rate line_rate_;
  unsigned lossless_;
  double share_ = 1;
  Time next_ = kNever;
  unsigned full_ = 0;
  std::deque<Packet> packets_;
  std::array<Bytes, kPriorities> held_{};
};

}  // namespace weft
