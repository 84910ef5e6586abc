// The memory behind all of one node's queues.
#pragma once

#include <vector>

#include "packet/engine/prefetch.hpp"
#include "packet/engine/wide.hpp"
#include "wire/packet.hpp"

namespace weft {

/// Slot 0 holds no packet: an empty queue links its first packet there, which saves a branch that
/// no processor could predict.
class PacketPool {
 public:
  struct Queue {
    std::uint32_t head = 0;  ///< meaningless while it is empty
    std::uint32_t tail = 0;

    bool empty() const { return tail == 0; }
  };

  void push(Queue& queue, const Packet& packet) {
    if (free_ == 0) [[unlikely]] {
      grow();
    }
    std::uint32_t* const next = next_.data();
    const std::uint32_t slot = free_;
    free_ = next[slot];
    next[0] = queue.head;
    next[queue.tail] = slot;
    queue = {next[0], slot};
    copy_line(packets_[slot], packet);
  }

  /// The packet stays valid until the next push.
  Packet& pop(Queue& queue) {
    const std::uint32_t slot = queue.head;
    queue = {std::exchange(next_[slot], std::exchange(free_, slot)),
             queue.tail * static_cast<std::uint32_t>(queue.tail != slot)};
    __builtin_prefetch(packets_.data() + queue.head);
    return packets_[slot];
  }

  const Packet& front(const Queue& queue) const { return packets_[queue.head]; }

  std::size_t capacity() const { return next_.size(); }
  void prefetch() const {
    prefetch_all(next_);
    prefetch_all(packets_);
  }
  void prefetch_front(const Queue& queue) const {
    prefetch_line(packets_.data() + queue.head);
    prefetch_line(next_.data() + queue.head);
  }

  template <class Visit>
  void for_each(const Queue& queue, Visit visit) const {
    if (queue.empty()) return;
    for (std::uint32_t slot = queue.head; slot != queue.tail; slot = next_[slot]) {
      visit(packets_[slot]);
    }
    visit(packets_[queue.tail]);
  }

 private:
  [[gnu::noinline]] void grow() {
    free_ = static_cast<std::uint32_t>(std::max<std::size_t>(next_.size(), 1));
    // Doubling would leave a third of a large fabric's queue memory unused.
    if (free_ >= packets_.capacity()) packets_.reserve(free_ + 1 + free_ / 4);
    packets_.resize(free_ + 1);
    next_.resize(free_ + 1);
  }

  std::vector<Packet> packets_;
  std::vector<std::uint32_t> next_;
  std::uint32_t free_ = 0;
};

}  // namespace weft
