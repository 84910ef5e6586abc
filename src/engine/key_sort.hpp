#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace weft {

/// Sorts distinct keys by spreading them over about as many buckets. A window's arrivals are
/// nearly uniform in time, so this takes a few steps a key, with few mispredicted branches.
class KeySorter {
 public:
  void sort(std::span<std::uint64_t> keys);

 private:
  void spread(std::span<std::uint64_t> keys);

  std::vector<std::uint64_t> copy_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::span<std::uint64_t>> crowded_;
};

}  // namespace weft
