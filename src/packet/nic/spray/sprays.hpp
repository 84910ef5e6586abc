// The ways in which a multipath transport chooses entropy values.
#pragma once

#include <memory>
#include <numeric>

#include "wire/transport.hpp"

namespace weft {

/// A path's entropy values, visited in a scrambled order that has each once a pass. They are
/// consecutive, so that source routes cover a leaf's uplinks evenly.
class EntropyCycle {
 public:
  EntropyCycle(Seed seed, std::uint32_t count)
      : random_(seed.stream()),
        count_(count),
        first_(static_cast<std::uint32_t>(random_.next()) & ~0x8000U) {}

  std::uint32_t count() const { return count_; }
  std::uint32_t value(std::uint32_t index) const { return first_ + index; }
  std::uint32_t index(std::uint32_t value) const { return value - first_; }

  std::uint32_t next_index() {
    if (left_-- == 0) begin_pass();
    position_ += stride_;
    return position_ -= position_ >= count_ ? count_ : 0;
  }

 private:
  void begin_pass() {
    left_ = count_ - 1;
    position_ = random_.below(count_);
    do {
      stride_ = 1 + random_.below(count_);
    } while (std::gcd(stride_, count_) != 1);
  }

  Random random_;
  std::uint32_t count_;
  std::uint32_t first_;
  std::uint32_t left_ = 0;
  std::uint32_t position_ = 0;
  std::uint32_t stride_ = 1;
};

struct RetestPolicy {
  Time period;
  int answers = 1;
};

std::unique_ptr<Spray> oblivious_spray(const EntropyCycle& cycle);
std::unique_ptr<Spray> recycling_spray(const EntropyCycle& cycle, bool penalises);
std::unique_ptr<Spray> stateful_spray(const EntropyCycle& cycle, const RetestPolicy& retest);

}  // namespace weft
