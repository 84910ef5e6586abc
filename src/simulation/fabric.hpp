#pragma once

#include <deque>
#include <functional>
#include <map>

#include "host/host.hpp"
#include "scenario/scenario.hpp"
#include "simulation/connections.hpp"
#include "simulation/observer.hpp"
#include "switch/switch.hpp"

namespace weft {

/// Where one node writes and sends. Both are null for a node in another process.
struct Seating {
  Context* context = nullptr;
  Ledger* ledger = nullptr;
};

/// One process's nodes of a scenario, wired up. It knows nothing of what drives them.
class Fabric {
 public:
  Fabric(const Scenario& scenario, const Connections& directory,
         const std::function<Seating(NodeId)>& seat);

  bool has(NodeId id) const { return nodes_[id] != nullptr; }
  Node& node(NodeId id) { return *nodes_[id]; }
  /// The node runs in one, two or three turns.
  void prefetch(NodeId id, int turns) const {
    constexpr std::size_t kHotBytes = 448;
    if (turns == 3) return prefetch_bytes(nodes_[id], kHotBytes);
    if (id < first_switch_) return host(id).nic().prefetch(turns);
    if (turns == 1) switch_at(id).prefetch();
  }
  Host& host(HostId id) { return hosts_[places_[id]]; }
  const Host& host(HostId id) const { return hosts_[places_[id]]; }
  Switch& switch_at(NodeId id) { return switches_[places_[id]]; }
  const Switch& switch_at(NodeId id) const { return switches_[places_[id]]; }
  const std::deque<Host>& hosts() const { return hosts_; }
  const std::deque<Switch>& switches() const { return switches_; }
  const Port& port(NodeId node, PortId port) const {
    return node < first_switch_ ? host(node).nic().port(port) : switch_at(node).port(port);
  }
  std::size_t ports() const { return ports_; }
  Bytes queued(NodeId node, PortId port) const { return switch_at(node).queued(port); }

  /// `observer` must outlive the run.
  void observe(NodeId id, Observer& observer);

 private:
  std::deque<JobPlan> plans_;
  std::deque<Host> hosts_;
  std::deque<Switch> switches_;
  std::vector<Node*> nodes_;
  std::vector<std::uint32_t> places_;  // of each node, among the hosts or the switches
  NodeId first_switch_;
  std::size_t ports_ = 0;
  std::map<NodeId, ObservedNode> observed_;
};

}  // namespace weft
