// The rows of a comparison, from `--vary` or from the scenario's variants.
#pragma once

#include <string>
#include <vector>

#include "scenario/changes.hpp"

namespace weft {

class ScenarioSource;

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

/// The rows of a study that can do without any: the grid, the variants if they are asked for, or
/// else one row without a name.
std::vector<Alternative> study_rows(const ScenarioSource& source,
                                    const std::vector<std::string>& varied, bool of_variants);

}  // namespace weft
