// The trees into which a number of servers can be cabled with one switch chip.
#pragma once

#include <string>
#include <vector>

#include "core/servers.hpp"

namespace weft {

enum class FabricLayout : std::uint8_t { rails, top_of_rack, rail_only };

const char* name_of(FabricLayout layout);

/// One plane of a fabric.
struct FabricShape {
  FabricLayout layout = FabricLayout::rails;
  std::int64_t leaves = 1;
  std::int64_t servers_per_leaf = 1;
  std::int64_t downlinks = 1;  ///< of a leaf
  std::int64_t pods = 1;       ///< under `rail_only`, each rail is one
  std::int64_t spines = 0;     ///< in each pod
  std::int64_t parallel = 1;
  std::int64_t cores = 0;
  std::int64_t core_parallel = 1;

  int tiers() const { return cores > 0 ? 3 : spines > 0 ? 2 : 1; }
  std::int64_t switches() const { return leaves + pods * spines + cores; }
  std::int64_t uplinks() const { return leaves * spines * parallel; }
  std::int64_t core_links() const { return pods * cores * core_parallel; }
  /// What comes up into the tier over what goes on from it. 1 without a tier above.
  double leaf_oversubscription() const;
  double spine_oversubscription() const;

  bool operator==(const FabricShape&) const = default;
};

/// "rails, 3 tiers, 2:1 at the spines"
std::string describe(const FabricShape& shape);

/// Shapes of one layout, each thinner than the one before.
using ShapeSeries = std::vector<FabricShape>;

/// For each layout, the shapes with the fewest switches of `ports` ports at an oversubscription of
/// at most 1, 2, 3 and 7. Where two tiers do not reach, a second series thins the cores instead.
std::vector<ShapeSeries> cable_shapes(std::int64_t servers, const Servers& kind,
                                      std::int64_t ports);

}  // namespace weft
