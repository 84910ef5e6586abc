// Seeds that derive from each other by name, and the random streams that they give.
#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace weft {

/// SplitMix64's finaliser: each input bit flips half of the output bits.
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

inline constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  return mix(mix(a) + (b + 1) * kGoldenRatio);
}

/// One to one, and mixed, for hash maps that take their keys for hashes.
constexpr std::uint64_t pair_key(std::uint32_t a, std::uint32_t b) {
  return mix(std::uint64_t{a} << 32 | b);
}

/// Maps a well-mixed word onto [0, count).
constexpr std::uint32_t pick(std::uint64_t word, std::size_t count) {
  return static_cast<std::uint32_t>(((word >> 32) * count) >> 32);
}

/// A random stream of 8 bytes of state. The standard library's distributions are not used, as
/// their results differ between implementations.
class Random {
 public:
  constexpr explicit Random(std::uint64_t state = 0) : state_(state) {}

  constexpr std::uint64_t next() { return mix(state_ += kGoldenRatio); }
  constexpr std::uint32_t below(std::size_t count) { return pick(next(), count); }
  /// In [0, 1).
  constexpr double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  constexpr bool chance(double probability) { return uniform() < probability; }
  double exponential() { return -std::log1p(-uniform()); }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  std::uint64_t state_;
};

/// Derives independent streams, so that no component's draws disturb another's.
class Seed {
 public:
  constexpr Seed() = default;
  constexpr explicit Seed(std::uint64_t value) : value_(value) {}

  constexpr Seed of(std::uint64_t id) const { return Seed(mix(value_, id)); }
  constexpr Seed of(std::string_view purpose) const {
    Seed seed = *this;
    for (const char letter : purpose) seed = seed.of(static_cast<std::uint8_t>(letter));
    return seed;
  }
  constexpr std::uint64_t value() const { return value_; }
  constexpr Random stream() const { return Random(value_); }

 private:
  std::uint64_t value_ = 0;
};

}  // namespace weft
