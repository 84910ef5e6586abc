#include "workload/test_data.hpp"

#include <algorithm>

namespace weft {

std::vector<std::byte> TestData::blend(std::uint64_t a_times, std::uint64_t b_times, Bytes offset,
                                       Bytes size) const {
  std::vector<std::byte> bytes(static_cast<std::size_t>(size.count()));
  auto position = static_cast<std::uint64_t>(offset.count());
  for (std::byte& byte : bytes) {
    const std::uint64_t word = mix(seed_ + position++);
    byte = static_cast<std::byte>(a_times * word + b_times * (word >> 8));
  }
  return bytes;
}

void add_into(std::span<std::byte> total, std::span<const std::byte> part) {
  std::ranges::transform(total, part, total.begin(), [](std::byte a, std::byte b) {
    return static_cast<std::byte>(static_cast<unsigned>(a) + static_cast<unsigned>(b));
  });
}

Bytes count_differences(std::span<const std::byte> actual, std::span<const std::byte> expected) {
  const std::size_t common = std::min(actual.size(), expected.size());
  std::size_t differences = expected.size() - common;
  for (std::size_t i = 0; i < common; ++i) differences += actual[i] != expected[i] ? 1U : 0U;
  return Bytes(static_cast<std::int64_t>(differences));
}

}  // namespace weft
