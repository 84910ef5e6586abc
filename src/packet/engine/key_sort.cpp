#include "packet/engine/key_sort.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace weft {
namespace {

constexpr std::size_t kLanes = 4;
/// Keys are counted against at most this many neighbours on each side.
constexpr std::size_t kFarthest = 160;
/// So few need no buckets.
constexpr std::size_t kFew = 12;
constexpr std::int64_t kBelowAll = -1;
constexpr std::int64_t kAboveAll = std::numeric_limits<std::int64_t>::max();

using Keys [[gnu::vector_size(8 * kLanes), gnu::aligned(8), gnu::may_alias]] = std::int64_t;

const Keys& keys_at(const std::int64_t* first) { return *reinterpret_cast<const Keys*>(first); }

/// No key of `dealt` is further than `reach` from its place.
void place(const std::int64_t* dealt, std::ptrdiff_t reach, std::span<std::int64_t> sorted) {
  const auto place_some = [&](const std::int64_t* first, std::size_t count) {
    const Keys own = keys_at(first);
    Keys moves = Keys{} - reach;  // as if all the neighbours were larger
    for (std::ptrdiff_t step = 1; step <= reach; ++step) {
      moves -= (own > keys_at(first - step)) + (own > keys_at(first + step));  // true is -1
    }
    std::int64_t* const here = sorted.data() + (first - dealt);
    for (std::size_t lane = 0; lane < count; ++lane) (here + lane)[moves[lane]] = first[lane];
  };
  std::size_t done = 0;
  for (; done + kLanes < sorted.size(); done += kLanes) place_some(dealt + done, kLanes);
  place_some(dealt + done, sorted.size() - done);
}

}  // namespace

void KeySort::reserve(std::size_t size) {
  buckets_.resize(2 * size);
  dealt_.resize(kFarthest + size + kFarthest + kLanes, kBelowAll);
}

void KeySort::sort(std::span<std::int64_t> keys) {
  has_wide_instructions() ? work_wide(keys) : work(keys);
}

[[gnu::flatten, WEFT_WIDE]] void KeySort::work_wide(std::span<std::int64_t> keys) { work(keys); }

void KeySort::work(std::span<std::int64_t> keys) {
  std::int64_t* const dealt = dealt_.data() + kFarthest;
  std::size_t largest = keys.size();
  if (keys.size() <= kFew) {
    std::ranges::copy(keys, dealt);
  } else {
    largest = deal(keys, dealt);
  }
  if (largest > kFarthest) {
    [[unlikely]] return std::sort(keys.begin(), keys.end());
  }
  std::fill_n(dealt + keys.size(), largest + kLanes, kAboveAll);
  place(dealt, static_cast<std::ptrdiff_t>(largest) - 1, keys);
}

std::size_t KeySort::deal(std::span<const std::int64_t> keys, std::int64_t* dealt) {
  // About as many buckets as keys.
  const int shift = std::max(
      std::countl_zero(keys.size()) - std::countl_zero(static_cast<std::uint64_t>(range_)), 0);
  const std::span buckets(buckets_.data(), static_cast<std::size_t>(range_ >> shift) + 1);
  const auto bucket_of = [&](std::int64_t key) -> std::uint32_t& {
    return buckets[static_cast<std::size_t>(key >> shift)];
  };
  std::ranges::fill(buckets, 0);
#pragma GCC unroll 4
  for (const std::int64_t key : keys) ++bucket_of(key);
  std::uint32_t largest = 0;
  for (const std::uint32_t size : buckets) largest = std::max(largest, size);
  std::uint32_t start = 0;
#pragma GCC unroll 4
  for (std::uint32_t& bucket : buckets) start += std::exchange(bucket, start);
#pragma GCC unroll 4
  for (const std::int64_t key : keys) dealt[bucket_of(key)++] = key;
  return largest;
}

}  // namespace weft
