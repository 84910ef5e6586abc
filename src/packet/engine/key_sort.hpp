// Sorts distinct keys that are spread over a known range, as the arrivals of one window are.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "packet/engine/wide.hpp"

namespace weft {

/// A general sort would spend most of its time on branches that the processor guesses wrong.
///
/// It deals the keys into buckets. Each is then near its place, and finds it by counting the
/// neighbours that are on its wrong side, which vector instructions do for several keys at once.
class KeySort {
 public:
  /// Keys lie in [0, range).
  explicit KeySort(std::int64_t range) : range_(range) {}

  /// Makes room for sorting this many.
  void reserve(std::size_t size);
  void sort(std::span<std::int64_t> keys);

 private:
  void work(std::span<std::int64_t> keys);
  [[WEFT_WIDE]] void work_wide(std::span<std::int64_t> keys);
  /// Gives the size of the largest bucket.
  std::size_t deal(std::span<const std::int64_t> keys, std::int64_t* dealt);

  std::int64_t range_;
  std::vector<std::uint32_t> buckets_;
  std::vector<std::int64_t> dealt_;
};

}  // namespace weft
