#include "control/subnet_manager.hpp"

namespace weft {

SubnetManager::Sweep SubnetManager::sweep(const std::vector<Rate>& capacity,
                                          const PortTables* previous) const {
  if (settings_.engine == "ftree" && is_tree(graph_)) return {ftree_tables(graph_, capacity)};
  if (settings_.engine != "dfsssp") return {minhop_tables(graph_, capacity, previous)};
  Sweep sweep{sssp_tables(graph_, capacity)};
  sweep.free_of_loops = assign_layers(graph_, sweep.tables, lanes_);
  return sweep;
}

std::optional<PortTables> SubnetManager::rebalance(const std::vector<Rate>& capacity,
                                                   const PortTables& current,
                                                   const Demands& demands) const {
  // Moving a route reorders its packets, so a gain within the noise of the samples is not taken.
  constexpr double kLeastGain = 0.01;
  PortTables better = rebalanced_tables(graph_, capacity, current, demands);
  if (congestion(graph_, better, demands) >=
      (1 - kLeastGain) * congestion(graph_, current, demands)) {
    return std::nullopt;
  }
  if (settings_.engine == "dfsssp" && !assign_layers(graph_, better, lanes_)) return std::nullopt;
  return better;
}

}  // namespace weft
