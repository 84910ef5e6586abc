// What holds for the fabric as a whole: its graph, its lanes and its first routes.
#pragma once

#include "scenario/memo.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// Builds each graph, and each set of first routes over it, only once.
class FabricCache {
 public:
  const Graph& graph(const Value& topology) const;
  /// A run needs them. On a large fabric they take longer than all the rest of a scenario.
  void add_routes(Scenario& scenario) const;

 private:
  Memo<Graph> graphs_;
  Memo<std::pair<std::shared_ptr<const Routes>, std::shared_ptr<const PortTables>>> routes_;
};

/// Checks what credits, routes and a subnet manager need of the whole fabric, and shares out the
/// virtual lanes.
void set_up_subnet(Scenario& scenario, const FabricCache& fabrics);

/// One for each switch and destination.
std::int64_t route_entries(const Scenario& scenario);

}  // namespace weft
