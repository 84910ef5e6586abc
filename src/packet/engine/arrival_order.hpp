// The order in which a node sees what reaches it, ties included.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/units.hpp"
#include "packet/engine/key_sort.hpp"

namespace weft {

/// Time within a window must fit its bits of a sort key.
inline constexpr Time kLongestWindow{(1 << 22) - 1};

/// Orders the messages that reach a node at the same time: by their two-bit `precedence()`, then by
/// a permutation of their 16-bit `port`s that changes with the time, so that no port is always
/// first.
class TieBreaker {
 public:
  static constexpr int kBits = 18;

  explicit TieBreaker(Seed seed) : salt_(seed.of("ties").value()) {}

  template <class Message>
  std::uint64_t rank(const Message& message) const {
    const auto hash = static_cast<std::uint32_t>(
        (static_cast<std::uint64_t>(message.at.count()) ^ salt_) * kGoldenRatio >> 32);
    const auto turn = static_cast<std::uint16_t>((message.port ^ (hash >> 16)) * (hash | 1));
    return std::uint64_t{message.precedence()} << 16 | turn;
  }

 private:
  std::uint64_t salt_;
};

/// Puts an inbox in the order in which its node must see it.
template <class Message>
class ArrivalOrder {
 public:
  ArrivalOrder(Seed seed, Time window) : ties_(seed), sorter_(window.count() << kTimeShift) {}

  /// `start` is the window's. The result is valid until the next call.
  std::span<Message*> of(std::span<const std::span<Message>> inbox, Time start) {
    std::size_t size = 0;
    for (const std::span<Message> chunk : inbox) size += chunk.size();
    if (size > keys_.size()) make_room(size);
    if (list_if_in_order(inbox)) return {sorted_.data(), size};
    return sort(inbox, size, start);
  }

 private:
  static constexpr int kIndexBits = 21;
  static constexpr int kTimeShift = kIndexBits + TieBreaker::kBits;
  static constexpr std::int64_t kIndexMask = (1 << kIndexBits) - 1;

  [[gnu::noinline]] void make_room(std::size_t size) {
    WEFT_CHECK(size <= kIndexMask, "{} messages reach one node in one window", size);
    keys_.resize(2 * size);
    posted_.resize(2 * size);
    sorted_.resize(2 * size);
    sorter_.reserve(2 * size);
  }

  /// What came over a single link is in order already.
  bool list_if_in_order(std::span<const std::span<Message>> inbox) {
    Message** end = sorted_.data();
    Time last{-1};
    for (const std::span<Message> chunk : inbox) {
      for (Message& message : chunk) {
        if (message.at <= std::exchange(last, message.at)) return false;
        *end++ = &message;
      }
    }
    return true;
  }

  [[gnu::noinline]] std::span<Message*> sort(std::span<const std::span<Message>> inbox,
                                             std::size_t size, Time start) {
    const TieBreaker ties = ties_;
    // Subtracting this leaves the time within the window, though both have wrapped round.
    const std::uint64_t origin = static_cast<std::uint64_t>(start.count()) << kTimeShift;
    std::int64_t* const keys = keys_.data();
    Message** const posted = posted_.data();
    std::size_t count = 0;
    for (const std::span<Message> chunk : inbox) {
      for (Message& message : chunk) {
        const auto time = static_cast<std::uint64_t>(message.at.count()) << kTimeShift;
        keys[count] =
            static_cast<std::int64_t>(time + (ties.rank(message) << kIndexBits) + (count - origin));
        posted[count++] = &message;
      }
    }
    sorter_.sort({keys, size});
    Message** const sorted = sorted_.data();
#pragma GCC unroll 4
    for (std::size_t i = 0; i < size; ++i) {
      sorted[i] = posted[keys[i] & kIndexMask];
    }
    return {sorted, size};
  }

  TieBreaker ties_;
  KeySort sorter_;
  std::vector<std::int64_t> keys_;
  std::vector<Message*> posted_;
  std::vector<Message*> sorted_;
};

}  // namespace weft
