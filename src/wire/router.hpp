#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "wire/switch_view.hpp"

namespace weft {

/// The ports of one switch that lie on shortest paths to some destinations.
struct NextHops {
  std::uint32_t id = 0;  ///< small and dense, for state that a router keeps per set
  std::vector<PortId> ports;
};

/// Chooses a packet's way out of one switch.
class Router {
 public:
  virtual ~Router() = default;

  /// Called when there are two or more ports to choose from.
  virtual PortId choose(const Packet& packet, const NextHops& hops, SwitchView& view) = 0;
};

struct Routing {
  /// Each switch has a seed of its own.
  std::function<std::unique_ptr<Router>(Seed)> make;
  /// Whether it reorders the packets of connections that cannot take that.
  bool reorders_all = false;
};

}  // namespace weft
