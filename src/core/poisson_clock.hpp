// Counts chance events from their expected number.
#pragma once

#include <algorithm>

#include "core/random.hpp"

namespace weft {

/// The first few are Poisson and later ones come evenly, so a billion cost no more than a hundred.
/// When it is read changes no count.
class PoissonClock {
 public:
  explicit PoissonClock(Seed seed = {}) : random_(seed.stream()), next_(random_.exponential()) {}

  /// `expected` never falls from one call to the next.
  std::int64_t count(double expected) {
    while (count_ < kDrawn && next_ <= expected) step();
    return expected < next_ ? count_ : count_ + 1 + static_cast<std::int64_t>(expected - next_);
  }

  /// The expected number at which the count reaches `target`.
  double reaches(std::int64_t target) const {
    PoissonClock ahead = *this;
    while (ahead.count_ < std::min(target - 1, kDrawn)) ahead.step();
    return target <= count_ ? 0 : ahead.next_ + static_cast<double>(target - 1 - ahead.count_);
  }

 private:
  static constexpr std::int64_t kDrawn = 100;

  void step() {
    ++count_;
    next_ += random_.exponential();
  }

  Random random_;
  double next_;
  std::int64_t count_ = 0;
};

}  // namespace weft
