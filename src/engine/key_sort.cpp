#include "engine/key_sort.hpp"

#include <algorithm>
#include <bit>

namespace weft {
namespace {

/// Insertion sort is the faster one up to this many keys.
constexpr std::size_t kFewKeys = 12;

void insertion_sort(std::span<std::uint64_t> keys) {
  for (std::size_t i = 1; i < keys.size(); ++i) {
    const std::uint64_t key = keys[i];
    if (keys[i - 1] < key) continue;
    std::size_t hole = i;
    do {
      keys[hole] = keys[hole - 1];
    } while (--hole > 0 && keys[hole - 1] > key);
    keys[hole] = key;
  }
}

}  // namespace

void KeySorter::sort(std::span<std::uint64_t> keys) {
  if (keys.size() > kFewKeys) crowded_.push_back(keys);
  while (!crowded_.empty()) {
    const std::span<std::uint64_t> bucket = crowded_.back();
    crowded_.pop_back();
    spread(bucket);
  }
  insertion_sort(keys);
}

void KeySorter::spread(std::span<std::uint64_t> keys) {
  copy_.assign(keys.begin(), keys.end());
  std::uint64_t low = keys[0];
  std::uint64_t high = keys[0];
  for (const std::uint64_t key : keys) {
    low = std::min(low, key);
    high = std::max(high, key);
  }
  const auto shift = std::bit_width((high - low) >> std::bit_width(keys.size()));
  starts_.assign(((high - low) >> shift) + 1, 0);
  for (const std::uint64_t key : keys) ++starts_[(key - low) >> shift];

  std::uint32_t next = 0;
  for (std::uint32_t& start : starts_) {
    const std::uint32_t count = start;
    if (count > kFewKeys) crowded_.push_back(keys.subspan(next, count));
    start = next;
    next += count;
  }
  for (const std::uint64_t key : copy_) keys[starts_[(key - low) >> shift]++] = key;
}

}  // namespace weft
