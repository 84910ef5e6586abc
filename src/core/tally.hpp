// Counts and lists items, for messages.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <concepts>
#include <map>
#include <string>
#include <vector>

#include "core/spelling.hpp"

namespace weft {

/// The item that occurs most often, and of several such the least. There must be some.
template <class T>
T commonest(const std::vector<T>& items) {
  std::map<T, int> counts;
  for (const T& item : items) ++counts[item];
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

/// Such as "a, b, c, d and 12 more".
inline std::string some_of(const std::vector<std::string>& names, std::ptrdiff_t most = 4) {
  if (std::ssize(names) <= most + 1) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{} and {} more", fmt::join(names.begin(), names.begin() + most, ", "),
                     std::ssize(names) - most);
}

/// Such as "1 port" or "1,200 ports".
std::string count_of(std::integral auto count, std::string_view noun) {
  const char* plural = noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", with_commas(static_cast<std::int64_t>(count)), noun,
                     count == 1 ? "" : plural);
}

}  // namespace weft
