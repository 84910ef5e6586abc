// Follows connections through the fabric, and adds up the bytes that they put on each resource.
#pragma once

#include <map>
#include <unordered_map>

#include "flow/switch_choices.hpp"
#include "runtime/network.hpp"

namespace weft {

/// What lies on the ways of one connection.
struct Hazards {
  /// Some of its packets meet a dead end, at this link or for want of a route beyond it.
  std::optional<LinkId> dead_end = {};
  double loss = 0;            ///< the share of its packets that faults destroy at random
  double health = 1;          ///< the share of the ways' capacity that is left
  bool is_by_chance = false;  ///< switches pick its links at random
};

/// Whether any job's packets are spread over equal links.
bool has_spread_traffic(const Scenario& scenario);

class Ways {
 public:
  Ways(const Scenario& scenario, const Capacities& capacities)
      : scenario_(scenario),
        capacities_(capacities),
        choices_(scenario, capacities),
        avoidance_(graph_.hosts()) {}

  void install(NodeId node, std::shared_ptr<const Routes> routes) {
    choices_.install(node, std::move(routes));
  }
  void steer(HostId host, const Avoidance& avoidance) { avoidance_[host] = &avoidance; }
  /// After links or routes have changed.
  void forget() {
    choices_.forget();
    fans_.clear();
  }

  /// Both add to the sums that `take` gives.
  Hazards add(const ConnectionId& id, double bytes);
  void add(Resource resource, double bytes);
  /// The sums over `unit`. They start again from nothing.
  std::vector<Use> take(double unit);

 private:
  /// Who spreads a connection's packets.
  enum class Mode : std::uint8_t { in_order, by_switches, by_sender };

  struct Sending {
    HostId to = 0;
    std::uint32_t entropy = 0;
    Mode mode = Mode::in_order;
  };

  /// How traffic that is spread from some switch on gets to the switches of one edge.
  struct Fan {
    std::vector<Use> uses;
    std::map<NodeId, double> exits;
    Hazards hazards;
    double bytes = 0;  ///< that have yet to be added to its uses
  };

  Spreading spread_at(NodeId node, Mode mode) const;
  std::vector<std::pair<PortId, double>> share_among_planes(const ConnectionId& id,
                                                            const Sending& sending,
                                                            const NicConfig& sender);
  /// Up its part of a reduction tree, and down again.
  Hazards add_reduced(const ConnectionId& id, double bytes);
  Hazards cross(NodeId node, PortId port, double bytes);
  Hazards follow(NodeId node, PortId port, const Sending& sending, double bytes);
  Hazards spread(NodeId node, const Sending& sending, double bytes);
  Fan& fan_from(NodeId node, const Sending& sending);
  Fan make_fan(NodeId node, const Sending& sending);
  Hazards hazards_of(NodeId node, PortId port) const;
  Hazards no_route(NodeId node) const;

  const Scenario& scenario_;
  const Graph& graph_ = scenario_.graph;
  const Capacities& capacities_;
  SwitchChoices choices_;
  std::vector<const Avoidance*> avoidance_;
  std::unordered_map<std::uint64_t, Fan> fans_;
  std::vector<Fan*> loaded_fans_;
  std::vector<double> sums_;
  std::vector<Resource> loaded_;
};

}  // namespace weft
