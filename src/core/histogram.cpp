#include "core/histogram.hpp"

#include <cmath>
#include <numeric>

namespace weft {

std::int64_t nearest_rank(double share, std::int64_t count) {
  return std::max<std::int64_t>(std::llround(std::ceil(share * static_cast<double>(count))), 1) - 1;
}

void Histogram::merge(const Histogram& other) {
  counts_.resize(std::max(counts_.size(), other.counts_.size()));
  for (std::size_t i = 0; i < other.counts_.size(); ++i) counts_[i] += other.counts_[i];
  max_ = std::max(max_, other.max_);
}

std::int64_t Histogram::quantile(double share) const {
  std::int64_t left = nearest_rank(share, std::reduce(counts_.begin(), counts_.end()));
  for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    left -= counts_[bucket];
    if (left >= 0) continue;
    const std::size_t shift = std::max<std::size_t>(bucket >> kBits, 1) - 1;
    const std::size_t low = (bucket - (shift << kBits)) << shift;
    return std::min(max_, static_cast<std::int64_t>(low + (std::size_t{1} << shift) / 2));
  }
  return 0;
}

}  // namespace weft
