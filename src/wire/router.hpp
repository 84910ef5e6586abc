// The interface of a routing algorithm.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "wire/catalog.hpp"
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

}  // namespace weft
