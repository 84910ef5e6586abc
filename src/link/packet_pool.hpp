#pragma once

#include <vector>

#include "wire/packet.hpp"

namespace weft {

/// The memory behind all of one node's queues.
class PacketPool {
  static constexpr std::uint32_t kNone = ~0U;

 public:
  struct Queue {
    std::uint32_t head = kNone;
    std::uint32_t tail = kNone;

    bool empty() const { return head == kNone; }
  };

  void push(Queue& queue, const Packet& packet) {
    if (free_ == kNone) grow();
    const std::uint32_t slot = free_;
    free_ = next_[slot];
    next_[slot] = kNone;
    packets_[slot] = packet;
    (queue.empty() ? queue.head : next_[queue.tail]) = slot;
    queue.tail = slot;
  }

  /// The packet stays valid until the next push.
  Packet& pop(Queue& queue) {
    const std::uint32_t slot = queue.head;
    queue.head = next_[slot];
    prefetch_front(queue);
    next_[slot] = free_;
    free_ = slot;
    return packets_[slot];
  }

  void prefetch_front(const Queue& queue) const {
    if (!queue.empty()) __builtin_prefetch(&packets_[queue.head]);
  }

  template <class Visit>
  void for_each(const Queue& queue, Visit visit) const {
    for (std::uint32_t slot = queue.head; slot != kNone; slot = next_[slot]) visit(packets_[slot]);
  }

 private:
  [[gnu::noinline]] void grow() {
    free_ = static_cast<std::uint32_t>(packets_.size());
    packets_.emplace_back();
    next_.push_back(kNone);
  }

  std::vector<Packet> packets_;
  std::vector<std::uint32_t> next_;
  std::uint32_t free_ = kNone;
};

}  // namespace weft
