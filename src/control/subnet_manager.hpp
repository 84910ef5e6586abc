// What a subnet manager decides.
#pragma once

#include <optional>

#include "topology/subnet/engines.hpp"
#include "wire/catalog.hpp"

namespace weft {

/// It knows nothing of when.
class SubnetManager {
 public:
  /// dfsssp may split routes over `lanes` layers.
  SubnetManager(const Graph& graph, ManagerSettings settings, unsigned lanes)
      : graph_(graph), settings_(std::move(settings)), lanes_(lanes) {}

  /// After a change in the links, or at first. `free_of_loops` is false if dfsssp ran out of lanes.
  struct Sweep {
    PortTables tables;
    bool free_of_loops = true;
  };
  Sweep sweep(const std::vector<Rate>& capacity, const PortTables* previous) const;

  /// Nothing unless the new tables would carry the demands better.
  std::optional<PortTables> rebalance(const std::vector<Rate>& capacity, const PortTables& current,
                                      const Demands& demands) const;

 private:
  const Graph& graph_;
  ManagerSettings settings_;
  unsigned lanes_;
};

}  // namespace weft
