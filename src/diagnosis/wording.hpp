// Puts the diagnosis's figures into words.
#pragma once

#include <fmt/ranges.h>

#include <string>
#include <vector>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "settings/quantity_text.hpp"

namespace weft {

/// 0.123 as "12%", and 0.00123 as "0.12%".
inline std::string as_percent(double share) {
  return share >= 0.1 ? fmt::format("{:.0f}%", share * 100) : fmt::format("{:.2g}%", share * 100);
}

/// "a, b and c", or "a, b, c and 5 more"
inline std::string listing(const std::vector<std::string>& names) {
  if (names.size() < 2 || names.size() > 4) return some_of(names, 3);
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

}  // namespace weft
