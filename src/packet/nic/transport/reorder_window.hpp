// Remembers which packets have arrived beyond the first gap.
#pragma once

#include <bit>

#include "core/fifo.hpp"
#include "wire/transport.hpp"

namespace weft {

/// Messages complete in order.
class ReorderWindow {
 public:
  explicit ReorderWindow(std::int64_t capacity) : capacity_(capacity) {}

  /// Every packet before this one has arrived.
  Psn expected() const { return expected_; }
  /// No packet from this one on has.
  Psn end() const { return end_; }
  /// A bit for each of the 64 packets from `first`, which is not before the first gap.
  std::uint64_t arrived_from(Psn first) const {
    const std::size_t index = word_index(first);
    const std::uint64_t low = arrived_in(index) >> first % kWordBits;
    return first % kWordBits == 0 ? low
                                  : low | arrived_in(index + 1) << (kWordBits - first % kWordBits);
  }

  /// It asks for a reply to a duplicate, to a request, and when a request is no longer behind a
  /// gap.
  Reception add(const Packet& packet) {
    const Psn psn = unwrap(packet.psn, expected_);
    const Psn ahead = psn - expected_;
    if (ahead < 0) [[unlikely]] {
      return {.replies = true};
    }
    Reception reception{.replies = packet.has(Packet::kAckRequest), .distance = ahead};
    if (ahead >= capacity_) return reception;
    if ((psn ^ expected_) >= kWordBits) {
      [[unlikely]] return add_later(packet, psn, reception);
    }
    record(packet, psn, front_, reception);
    if (ahead == 0) close_gap(reception);
    return reception;
  }

 private:
  static constexpr int kWordShift = 6;
  static constexpr int kWordBits = 1 << kWordShift;

  /// 64 packets, from a multiple of 64.
  struct Word {
    std::uint64_t arrived = 0;
    std::uint64_t last = 0;  ///< these two are cleared as the gap passes
    std::uint64_t requests = 0;
  };

  std::size_t word_index(Psn psn) const {
    return static_cast<std::size_t>((psn >> kWordShift) - (expected_ >> kWordShift));
  }
  std::uint64_t arrived_in(std::size_t index) const {
    if (index == 0) return front_.arrived;
    return index <= later_.size() ? later_[index - 1].arrived : 0;
  }

  void record(const Packet& packet, Psn psn, Word& word, Reception& reception) {
    const std::uint64_t bit = std::uint64_t{1} << (psn & (kWordBits - 1));
    reception.placed = (word.arrived & bit) == 0;
    word.arrived |= bit;
    if (packet.has(Packet::kLast)) word.last |= bit;
    if (packet.has(Packet::kAckRequest)) word.requests |= bit;
    end_ = std::max(end_, psn + 1);
  }
  [[gnu::noinline]] Reception add_later(const Packet& packet, Psn psn, Reception reception) {
    record(packet, psn, later_.reach(word_index(psn) - 1), reception);
    return reception;
  }

  void close_gap(Reception& reception) {
    while (true) {
      const std::uint64_t passed = front_.arrived & ~(front_.arrived + 1);
      for (std::uint64_t ends = front_.last & passed; ends != 0; ends &= ends - 1) {
        ++reception.messages_completed;
      }
      reception.replies |= (front_.requests & passed) != 0;
      front_.last &= ~passed;
      front_.requests &= ~passed;
      expected_ = (expected_ & -kWordBits) + std::countr_one(front_.arrived);
      if (~passed != 0) return;
      front_ = later_.empty() ? Word{} : later_.pop_front();
    }
  }

  std::int64_t capacity_;
  Psn expected_ = 0;
  Psn end_ = 0;
  Word front_;  // the one with the first gap
  Fifo<Word> later_;
};

}  // namespace weft
