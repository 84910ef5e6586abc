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
    const std::uint64_t hash =
        (static_cast<std::uint64_t>(message.at.count()) ^ salt_) * kGoldenRatio;
    const std::uint64_t turn = ((message.port ^ (hash >> 48)) * ((hash >> 32) | 1)) & 0xffff;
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
    Message** const posted = posted_.data();
    Message** end = posted;
    for (const std::span<Message> chunk : inbox) {
#pragma GCC unroll 4
      for (Message& message : chunk) *end++ = &message;
    }
    // What came over a single link is in order already.
    const auto out_of_order = [](const Message* a, const Message* b) { return a->at >= b->at; };
    if (std::adjacent_find(posted, end, out_of_order) == end) return {posted, size};
    return sort(size, start);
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

  std::span<Message*> sort(std::size_t size, Time start) {
    const TieBreaker ties = ties_;
    // Subtracting this leaves the time within the window, though both have wrapped round.
    const std::uint64_t origin = static_cast<std::uint64_t>(start.count()) << kTimeShift;
    std::int64_t* const keys = keys_.data();
    Message* const* const posted = posted_.data();
#pragma GCC unroll 4
    for (std::size_t i = 0; i < size; ++i) {
      const auto time = static_cast<std::uint64_t>(posted[i]->at.count()) << kTimeShift;
      keys[i] =
          static_cast<std::int64_t>(time + (ties.rank(*posted[i]) << kIndexBits) + (i - origin));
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
