#pragma once

#include "core/fifo.hpp"
#include "wire/transport.hpp"

namespace weft {

/// Remembers which packets have arrived beyond the first gap. Messages complete in order.
class ReorderWindow {
 public:
  explicit ReorderWindow(std::int64_t capacity) : capacity_(capacity) {}

  /// Every packet before this one has arrived.
  Psn expected() const { return expected_; }

  /// It asks for a reply to a duplicate, to a request, and when a request is no longer behind a
  /// gap.
  Reception add(const Packet& packet) {
    const Psn ahead = unwrap(packet.psn, expected_) - expected_;
    if (ahead < 0) return {.replies = true};
    Reception reception{.out_of_order = ahead > 0, .replies = packet.has(Packet::kAckRequest)};
    if (ahead >= capacity_) return reception;
    std::uint8_t& slot = slots_.reach(static_cast<std::size_t>(ahead));
    reception.placed = slot == 0;
    slot |= kArrived | (packet.flags & (Packet::kLast | Packet::kAckRequest));
    for (; !slots_.empty() && slots_.front() != 0; ++expected_) {
      const std::uint8_t flags = slots_.pop_front();
      if ((flags & Packet::kLast) != 0) ++reception.messages_completed;
      if ((flags & Packet::kAckRequest) != 0) reception.replies = true;
    }
    return reception;
  }

 private:
  static constexpr std::uint8_t kArrived = 0x80;

  std::int64_t capacity_;
  Psn expected_ = 0;
  Fifo<std::uint8_t> slots_;
};

}  // namespace weft
