#pragma once

#include <string>
#include <vector>

#include "analysis/changes.hpp"

namespace weft {

inline constexpr std::size_t kMostComparedRows = 1'000;

/// One row of a comparison.
struct Alternative {
  std::string name;  ///< the variant's, or its values
  Changes changes;
};

/// Every combination of some `--vary` texts. The last one changes fastest.
std::vector<Alternative> grid_of(const std::vector<std::string>& varied);

/// From the `variants` of resolved settings.
std::vector<Alternative> variants_of(const Value& settings);

}  // namespace weft
