#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "wire/switch_view.hpp"

namespace weft {

/// Chooses a packet's way out of one switch.
class Router : public SwitchAlgorithm {
 public:
  /// Gives one of `hops.ports`.
  virtual PortId choose(const Packet& packet, const NextHops& hops, SwitchView& view) = 0;
  /// A link has gone down or up, or new routes are in. What was kept by `NextHops::id` is void.
  virtual void on_routes_changed() {}
};

/// A central manager that gives every switch one port for each host.
struct ManagerSettings {
  std::string engine;
  Time reaction;
  Time rebalance = kNever;
  double busy_share = 1;

  bool operator==(const ManagerSettings&) const = default;
};

struct Routing {
  /// Each switch has a seed of its own.
  std::function<std::unique_ptr<Router>(Seed)> make;
  /// Whether it reorders the packets of connections that cannot take that.
  bool reorders_all = false;
  /// Whether `choose` is called even when there is a single port.
  bool sees_every_packet = false;
  /// If so the switch keeps its first next hops whatever fails, and drops what meets a dead port.
  bool is_static = false;
  std::optional<ManagerSettings> manager = {};
};

}  // namespace weft
