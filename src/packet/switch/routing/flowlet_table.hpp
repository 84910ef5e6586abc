// Keeps a flow on its port until it pauses, and then moves it to the best one.
#pragma once

#include <vector>

#include "packet/switch/routing/flow_hash.hpp"

namespace weft {

struct FlowletSettings {
  Time gap;
  std::uint32_t entries = 0;
};

/// `gap` and `entries`.
Params flowlet_params();
FlowletSettings read_flowlet_settings(const Value& keys);

/// Keeps a flow on its port until it has been idle for long enough that its earlier packets are
/// out of the way, and then moves it to the least loaded one.
class FlowletTable {
 public:
  FlowletTable(FlowletSettings settings, Seed seed)
      : settings_(settings), hash_(seed), random_(seed.of("flowlets").stream()) {}

  PortId choose(const Packet& packet, const NextHops& hops, const SwitchView& view);
  /// Some entry's port may be gone, so from now on each is checked.
  void on_routes_changed() { ports_may_be_gone_ = true; }

 private:
  struct Entry {
    Time expires;
    PortId port = 0;
  };
  /// Bytes routed to a port, halved every kHalfLife.
  struct Load {
    Bytes bytes;
    std::int64_t period = 0;
  };

  Load& load_of(PortId port, Time now);
  PortId least_loaded(const NextHops& hops, const SwitchView& view);

  FlowletSettings settings_;
  FlowHash hash_;
  Random random_;
  bool ports_may_be_gone_ = false;
  std::vector<std::vector<Entry>> groups_;  // by the healthy set's id, which outlasts faults
  std::vector<Load> loads_;
};

}  // namespace weft
