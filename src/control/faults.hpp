#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/param.hpp"
#include "core/random.hpp"
#include "core/value.hpp"
#include "topology/graph.hpp"

namespace weft {

/// Every kind of fault comes down to an effect on some links for some time.
struct Fault {
  std::string name;
  std::string kind;
  std::string description;  ///< such as "link [leaf0, spine1] is down"
  Time at;
  Time until = kNever;
  std::vector<LinkId> links;
  bool down = false;
  double factor = 1;
  double loss = 0;
  /// If set, only what leaves this node is affected.
  std::optional<NodeId> only_from;

  bool is_active(Time time) const { return at <= time && time < until; }
};

/// The scenario's `faults` key.
Param faults_param();

std::vector<Fault> read_faults(const Value& faults, const Graph& graph, Seed seed);

}  // namespace weft
