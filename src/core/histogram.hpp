// Counts non-negative integers in buckets 1/128 of their value wide.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace weft {

/// Merging is exact, so the result does not depend on which thread saw which sample.
class Histogram {
 public:
  void add(std::int64_t value) {
    const auto word = static_cast<std::uint64_t>(value);
    const auto shift = static_cast<std::size_t>(std::bit_width(word >> kBits | 1) - 1);
    const std::size_t bucket = (shift << kBits) + (word >> shift);
    if (bucket >= counts_.size()) counts_.resize(bucket + 1);
    ++counts_[bucket];
    max_ = std::max(max_, value);
  }
  void merge(const Histogram& other);

  std::int64_t max() const { return max_; }
  /// By nearest rank, as the middle of its bucket. 0 when empty.
  std::int64_t quantile(double share) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(counts_, max_);
  }

 private:
  static constexpr int kBits = 7;

  std::vector<std::int64_t> counts_;
  std::int64_t max_ = 0;
};

/// The index of a quantile among `count` sorted samples, by nearest rank.
std::int64_t nearest_rank(double share, std::int64_t count);

}  // namespace weft
