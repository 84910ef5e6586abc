// The fabric as resources: each direction of a link, each bundle of links, and each GPU's NVLink.
#pragma once

#include <map>
#include <vector>

#include "control/controlled_fabric.hpp"
#include "control/event_log.hpp"
#include "flow/max_min.hpp"
#include "results/results.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// The flow engine's rates are in bytes a picosecond.
constexpr double flow_rate(Rate rate) { return rate.real() / 8e12; }

/// A port's resource is its `port_index`. Traffic that keeps to one link uses that and its bundle,
/// and sprayed traffic only the bundle.
class Capacities {
 public:
  /// It adds its resources to the solver, which must have none yet.
  Capacities(const Scenario& scenario, bool has_bundles, MaxMin& solver);

  std::size_t ports() const { return bundle_of_.size(); }
  /// The port itself, if no other is like it.
  Resource bundle_of(PortIndex port) const { return bundle_of_[port]; }
  /// The node that stands for all that are like this one.
  NodeId representative(NodeId node) const { return alike_[node]; }
  Resource nvlink_out(HostId host) const { return first_nvlink_ + 2 * host; }
  Resource nvlink_in(HostId host) const { return nvlink_out(host) + 1; }
  /// Or a bundle of them.
  bool is_link(Resource resource) const { return resource < first_nvlink_; }
  /// Of a port that a fault has touched.
  LinkId link_of(PortIndex port) const {
    const Touched& touched = touched_.at(port);
    return scenario_.graph.ports(touched.node)[touched.port].link;
  }
  /// Whether a queue builds in a switch when it is full. Other resources hold back only senders.
  bool is_in_switch(Resource resource) const {
    return is_link(resource) && places_[resource] != Place::from_host;
  }
  bool joins_switches(Resource resource) const {
    return is_link(resource) && places_[resource] == Place::between_switches;
  }

  /// It takes effect at `apply_conditions`, which needs the solver to be empty.
  void set_condition(NodeId node, PortId port, const PortCondition& condition);
  void apply_conditions();
  /// Null for a port that no fault has touched.
  const PortCondition* condition(PortIndex port) const {
    if (touched_.empty()) return nullptr;
    const auto found = touched_.find(port);
    return found == touched_.end() ? nullptr : &found->second.condition;
  }
  /// What it can send now.
  double capacity(PortIndex port) const { return solver_.capacity(port); }

  /// Each port's part of what the resources have `carried`.
  std::vector<Bytes> bytes_by_port(std::span<const double> carried) const;
  std::int64_t link_downs(PortIndex port) const;

 private:
  enum class Place : std::uint8_t { from_host, between_switches, to_host };
  struct Touched {
    NodeId node = 0;
    PortId port = 0;
    PortCondition condition = {};
    std::int64_t downs = 0;
  };

  double bus_share(NodeId node) const {
    return scenario_.graph.is_host(node) ? scenario_.graph.bus_share(node) : 1;
  }
  double healthy_capacity(NodeId node, PortId port) const;

  const Scenario& scenario_;
  MaxMin& solver_;
  std::vector<NodeId> alike_;
  std::vector<Resource> bundle_of_;
  std::vector<Place> places_;  // of the links and bundles
  Resource first_nvlink_ = 0;
  std::map<PortIndex, Touched> touched_;
};

}  // namespace weft
