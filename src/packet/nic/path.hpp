// A connection's state on one plane, and the queue in which such paths wait to send.
#pragma once

#include <memory>

#include "wire/transport.hpp"

namespace weft {

class Outbound;

/// One connection's use of one port, and so of one plane: what is in flight there, the congestion
/// control that paces it, and whether it still answers.
struct Path {
  Outbound* owner = nullptr;
  std::unique_ptr<CongestionControl> control;
  std::unique_ptr<Spray> spray;  ///< for multipath transports
  Path* next_in_queue = nullptr;
  PortId port = 0;
  std::uint8_t index = 0;
  bool listed = false;     ///< it waits its turn in a PathQueue
  bool probe_due = false;  ///< it must send a probe without data
  bool link_up = true;
  int silences = 0;  ///< probe timeouts in a row
  int losses = 0;    ///< in a row, where the transport knows of each

  Time last_send;
  Bytes last_size;
  // Running totals of wire bytes.
  Bytes sent;
  Bytes settled;    ///< delivered or lost
  Bytes requested;  ///< `sent` when an ACK was last asked for
  Bytes delivered;  ///< since the control last heard

  Time base_rtt;
  Time round_began;
  Time probe_sent = kNever;  ///< of the one that is in flight
  Time next_probe = kNever;
  Time silent_at = kNever;  ///< when it has waited too long for a reply

  /// Its earliest entries among the NIC's timers.
  Time pace_timer = kNever;
  Time silence_timer = kNever;

  Bytes in_flight() const { return sent - settled; }
  bool wants_probe(Time now) const { return probe_due || (spray && spray->next_test() <= now); }
  bool window_is_full() const { return in_flight() >= control->window(); }
  /// Whether the ACKs that it has asked for would leave the window full.
  bool is_stuck() const { return sent - requested >= control->window(); }

  /// When pacing next lets it send, at the rate of the moment.
  Time paced_until(Rate line_rate, Rate cap) const {
    const Rate rate = std::min(control->rate(), cap);
    if (rate >= line_rate) return last_send;
    return last_send +
           Time(static_cast<std::int64_t>(last_size.real() * 8 * (1_s).real() / rate.real()));
  }
};

/// The paths that wait for one lane of one port.
class PathQueue {
 public:
  bool empty() const { return head_ == nullptr; }

  void push(Path& path) {
    path.listed = true;
    path.next_in_queue = nullptr;
    (empty() ? head_ : tail_->next_in_queue) = &path;
    tail_ = &path;
  }
  Path& pop() {
    Path& path = *head_;
    head_ = path.next_in_queue;
    path.listed = false;
    return path;
  }
  Path& front() { return *head_; }
  /// The front goes to the back.
  void rotate() {
    if (head_ != tail_) push(pop());
  }

  Time last_served;

 private:
  Path* head_ = nullptr;
  Path* tail_ = nullptr;
};

}  // namespace weft
