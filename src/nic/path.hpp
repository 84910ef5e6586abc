#pragma once

#include <memory>

#include "nic/queue_pair.hpp"

namespace weft {

/// One connection's use of one port, with the congestion control that paces it.
struct Path {
  QueuePair* queue_pair = nullptr;
  std::unique_ptr<CongestionControl> control;
  PortId port = 0;
  std::uint8_t index = 0;
  bool listed = false;  ///< it waits its turn in a PathQueue
  Path* next_in_queue = nullptr;
  Time timer = kNever;  ///< its earliest entry among the NIC's timers
  Time last_send;
  Bytes last_size;

  /// When pacing next lets it send, at the rate of the moment.
  Time paced_until(Rate line_rate) const {
    const Rate rate = control->rate();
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

  Time last_served;

 private:
  Path* head_ = nullptr;
  Path* tail_ = nullptr;
};

}  // namespace weft
