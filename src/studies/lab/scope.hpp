// Chooses the hosts and links that the lab loads.
#pragma once

#include <string>
#include <vector>

#include "scenario/scenario.hpp"

namespace weft {

struct NodePort {
  NodeId node = 0;
  PortId port = 0;
};

/// The part of a fabric that the lab loads: whole leaves, and few enough that any fabric is quick.
struct TestScope {
  /// Two to four equal groups of hosts. Each is a leaf, unless all hosts are on one.
  std::vector<std::vector<HostId>> groups;
  /// The ports, in all planes, by which the first group's leaf reaches the second's.
  std::vector<NodePort> uplinks;
  Rate host_rate;   ///< over all planes; the least among the hosts
  Rate narrowest;   ///< the least capacity between one group and the next
  Time round_trip;  ///< of a full packet between the farthest hosts, through empty queues
  Bytes mtu;

  std::size_t hosts() const { return groups.size() * groups[0].size(); }
  /// What a group's hosts can send together.
  Rate demand() const { return host_rate * std::ssize(groups[0]); }
  /// 1 where the cabling lets every host send at its full rate.
  double oversubscription() const { return std::max(demand() / narrowest, 1.0); }
};

/// Refuses a fabric in which no two hosts can exchange traffic.
TestScope choose_scope(const Scenario& fabric);

}  // namespace weft
