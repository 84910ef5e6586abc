// What the faults together do to each link at any time.
#pragma once

#include <unordered_map>

#include "control/controlled_fabric.hpp"
#include "control/faults.hpp"

namespace weft {

class LinkStates {
 public:
  LinkStates(const Graph& graph, const std::vector<Fault>& faults, Seed seed);

  /// Of the link's end at `node`.
  PortCondition condition(LinkId link, NodeId node, Time time) const;
  /// For routing: the slower direction of each link, and 0 where it is down.
  std::vector<Rate> capacity(Time time) const;

  /// The fault to blame for a packet that was lost at this time, at an end of `link`: one on the
  /// link itself, or else the latest outage, which must have left the switch without a route.
  std::optional<std::size_t> culprit(LinkId link, Time time) const;

 private:
  const Graph& graph_;
  const std::vector<Fault>& faults_;
  Seed seed_;
  std::unordered_map<LinkId, std::vector<std::size_t>> faults_on_;
  std::vector<std::size_t> outages_;  // the latest first
};

}  // namespace weft
