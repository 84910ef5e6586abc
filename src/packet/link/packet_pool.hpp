// The memory behind the queues of one thread's nodes.
#pragma once

#include <utility>
#include <vector>

#include "packet/engine/prefetch.hpp"
#include "packet/engine/wide.hpp"
#include "wire/packet.hpp"

namespace weft {

/// The slot freed last is reused first, while it is still in cache.
///
/// A slot's link lies over its packet's `at`, which only a switch's hook reads once the packet has
/// been queued. A hooked packet is therefore followed by a second slot, which keeps that time.
class PacketPool {
  union Slot {
    Packet packet = {};
    Slot* next;
  };

 public:
  struct Queue {
    Slot* head = nullptr;  ///< meaningless while it is empty
    Slot* tail = nullptr;

    bool empty() const { return tail == nullptr; }
    const Packet& front() const { return head->packet; }
    void prefetch() const { prefetch_line(head); }

    template <class Visit>
    void for_each(Visit visit) const {
      if (empty()) return;
      for (const Slot* slot = head;; slot = slot->next) {
        visit(slot->packet);
        if (slot->packet.has(Packet::kHooked)) slot = slot->next;
        if (slot == tail) return;
      }
    }
  };

  /// True if the queue was empty.
  bool push(Queue& queue, const Packet& packet) {
    Slot* const slot = acquire();
    Slot* const last = std::exchange(queue.tail, slot);
    if (packet.has(Packet::kHooked)) [[unlikely]] {
      push_hooked(queue, packet);
    } else {
      copy_line(slot->packet, packet);
    }
    if (last == nullptr) {
      queue.head = slot;
      return true;
    }
    last->next = slot;
    return false;
  }

  /// Calls `use(packet)` with the oldest, which has left the queue by then.
  template <class Use>
  void pop(Queue& queue, Use use) {
    Slot* const slot = unlink(queue);
    if (slot->packet.has(Packet::kHooked)) [[unlikely]] {
      restore_time(queue, slot->packet);
    }
    use(slot->packet);
    release(slot);
  }

 private:
  static constexpr std::size_t kSlotsPerBlock = 128;

  Slot* acquire() {
    if (free_ == nullptr) [[unlikely]] {
      add_block();
    }
    return std::exchange(free_, free_->next);
  }
  void release(Slot* slot) { slot->next = std::exchange(free_, slot); }

  static Slot* unlink(Queue& queue) {
    Slot* const slot = queue.head;
    if (slot == queue.tail) {
      queue.tail = nullptr;
    } else {
      __builtin_prefetch(queue.head = slot->next);
    }
    return slot;
  }

  [[gnu::noinline]] void push_hooked(Queue& queue, const Packet& packet) {
    Slot* const keeper = acquire();
    keeper->packet = packet;
    keeper->packet.sent_at = packet.at;
    queue.tail->packet = packet;
    std::exchange(queue.tail, keeper)->next = keeper;
  }
  [[gnu::noinline]] void restore_time(Queue& queue, Packet& packet) {
    Slot* const keeper = unlink(queue);
    packet.at = keeper->packet.sent_at;
    release(keeper);
  }

  [[gnu::noinline]] void add_block() {
    std::vector<Slot>& block = blocks_.emplace_back(kSlotsPerBlock);
    for (std::size_t slot = block.size(); slot-- > 0;) release(&block[slot]);
  }

  Slot* free_ = nullptr;
  std::vector<std::vector<Slot>> blocks_;
};

}  // namespace weft
