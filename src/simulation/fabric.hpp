#pragma once

#include <deque>
#include <functional>

#include "host/host.hpp"
#include "scenario/scenario.hpp"
#include "simulation/connections.hpp"
#include "switch/switch.hpp"

namespace weft {

/// Where one node writes and sends.
struct Seating {
  Context& context;
  Ledger& ledger;
};

/// The nodes of a scenario, wired up. It knows nothing of what drives them.
class Fabric {
 public:
  Fabric(const Scenario& scenario, const Connections& directory,
         const std::function<Seating(NodeId)>& seat);

  Node& node(NodeId id) { return *nodes_[id]; }
  Switch& switch_at(NodeId id) { return switches_[id - hosts_.size()]; }
  const std::deque<Host>& hosts() const { return hosts_; }
  const std::deque<Switch>& switches() const { return switches_; }
  const Port& port(NodeId node, PortId port) const {
    return node < hosts_.size() ? hosts_[node].nic().port(port)
                                : switches_[node - hosts_.size()].port(port);
  }

 private:
  std::deque<JobPlan> plans_;
  std::deque<Host> hosts_;
  std::deque<Switch> switches_;
  std::vector<Node*> nodes_;
};

}  // namespace weft
