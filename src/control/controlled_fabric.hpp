// What faults, rerouting and the subnet manager need of a network, whichever engine carries it.
#pragma once

#include <memory>
#include <vector>

#include "core/ids.hpp"
#include "core/random.hpp"
#include "core/units.hpp"

namespace weft {

class Routes;

/// What faults do to one end of a link.
struct PortCondition {
  bool up = true;
  Rate rate;
  double loss = 0;  ///< of what arrives
  Seed seed;
  double ber = 0;    ///< of what arrives, before FEC
  double burst = 0;  ///< the chance that an error runs on into the next symbol
  // At a host: the shares of the link's rate at which it supplies packets, and takes them in.
  double feed = 1;
  double intake = 1;
};

/// Knows which ways lead over something that is drained.
class Avoidance {
 public:
  virtual ~Avoidance() = default;

  virtual bool avoids(HostId host, PortId port, HostId peer) const = 0;
};

/// It is called only while no node runs. Every process makes the same changes, and each applies
/// them to the nodes that it holds.
class ControlledFabric {
 public:
  struct PortLoad {
    Bytes sent;  ///< since the run began
    Rate rate;
  };
  struct ConnectionLoad {
    HostId peer = 0;
    Bytes sent;
  };

  virtual ~ControlledFabric() = default;

  virtual void set_condition(Time now, NodeId node, PortId port,
                             const PortCondition& condition) = 0;
  virtual void install(NodeId node, std::shared_ptr<const Routes> routes) = 0;
  /// From now on the host keeps off the planes that `avoidance` names.
  virtual void steer(Time now, HostId host, const Avoidance& avoidance) = 0;

  /// Whether this process has the node, and so knows its loads.
  virtual bool holds(NodeId node) const = 0;
  virtual PortLoad port_load(NodeId node, PortId port) const = 0;
  /// In the order in which the host opened them.
  virtual std::vector<ConnectionLoad> connection_loads(HostId host) const = 0;
};

}  // namespace weft
