// Makes and compares the bytes that are sent under `verify`.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "core/units.hpp"

namespace weft {

/// The bytes that `verify` sends. Byte i of contributor r is a(i) + (2r + 1) b(i) modulo 256, with
/// a and b pseudo-random, so the true sum over any number of ranks takes one pass.
class TestData {
 public:
  explicit TestData(Seed seed) : seed_(seed.value()) {}

  /// A contributor's bytes from `offset` on.
  std::vector<std::byte> of(std::uint64_t contributor, Bytes offset, Bytes size) const {
    return blend(1, 2 * contributor + 1, offset, size);
  }
  /// The sum over contributors 0 to `count` - 1.
  std::vector<std::byte> sum(std::uint64_t count, Bytes offset, Bytes size) const {
    return blend(count, count * count, offset, size);
  }

 private:
  std::vector<std::byte> blend(std::uint64_t a_times, std::uint64_t b_times, Bytes offset,
                               Bytes size) const;

  std::uint64_t seed_;
};

void add_into(std::span<std::byte> total, std::span<const std::byte> part);

/// Bytes that are missing from `actual` count too.
Bytes count_differences(std::span<const std::byte> actual, std::span<const std::byte> expected);

}  // namespace weft
