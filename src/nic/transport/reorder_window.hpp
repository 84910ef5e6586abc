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
  /// No packet from this one on has.
  Psn end() const { return expected_ + static_cast<Psn>(slots_.size()); }
  /// A bit for each of the 64 packets from `first`, which is not before the first gap.
  std::uint64_t arrived_from(Psn first) const {
    std::uint64_t bits = 0;
    const auto start = static_cast<std::size_t>(first - expected_);
    for (std::size_t i = std::min(slots_.size(), start + 64); i > start; --i) {
      bits = bits << 1 | slots_[i - 1] >> 7;
    }
    return bits;
  }

  /// It asks for a reply to a duplicate, to a request, and when a request is no longer behind a
  /// gap.
  Reception add(const Packet& packet) {
    const Psn ahead = unwrap(packet.psn, expected_) - expected_;
    if (ahead < 0) return {.replies = true};
    Reception reception{.replies = packet.has(Packet::kAckRequest), .distance = ahead};
    if (ahead >= capacity_) return reception;
    if (ahead == 0 && slots_.empty()) {
      ++expected_;
      return {true, reception.replies, packet.has(Packet::kLast) ? 1 : 0};
    }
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
