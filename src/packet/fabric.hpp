// One process's switches and hosts, wired up. It knows nothing of what drives them.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>

#include "packet/connections.hpp"
#include "packet/host_node.hpp"
#include "packet/observers/observer.hpp"
#include "packet/switch/switch.hpp"
#include "runtime/solo_run.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// Where one node writes and sends. Both are null for a node in another process.
struct NodeBinding {
  Context* context = nullptr;
  HostStats* stats = nullptr;
};

class Fabric {
 public:
  Fabric(const Scenario& scenario, const Connections& directory,
         const std::function<NodeBinding(NodeId)>& bind);

  bool has(NodeId id) const { return nodes_[id] != nullptr; }
  Node& node(NodeId id) { return *nodes_[id]; }
  /// The node runs in one, two or three turns.
  void prefetch(NodeId id, int turns) const {
    constexpr std::size_t kHotBytes = 448;
    if (turns == 3) return prefetch_bytes(nodes_[id], kHotBytes);
    if (id < first_switch_) return host(id).nic().prefetch(turns);
    if (turns == 1) switch_at(id).prefetch();
  }
  HostNode& host(HostId id) { return hosts_[places_[id]]; }
  const HostNode& host(HostId id) const { return hosts_[places_[id]]; }
  Switch& switch_at(NodeId id) { return switches_[places_[id]]; }
  const Switch& switch_at(NodeId id) const { return switches_[places_[id]]; }
  const std::deque<HostNode>& hosts() const { return hosts_; }
  const std::deque<Switch>& switches() const { return switches_; }
  const Port& port(NodeId node, PortId port) const {
    return node < first_switch_ ? host(node).nic().port(port) : switch_at(node).port(port);
  }
  std::size_t ports() const { return ports_; }
  Bytes queued(NodeId node, PortId port) const { return switch_at(node).queued(port); }

  /// `observer` must outlive the run.
  void observe(NodeId id, Observer& observer);

 private:
  std::vector<PortSetup> set_up_ports(const Scenario& scenario, NodeId node,
                                      const Context& context);

  NvlinkTimes nvlink_times_;
  std::set<PortTerms> port_terms_;
  std::deque<HostNode> hosts_;
  std::deque<Switch> switches_;
  std::vector<Node*> nodes_;
  std::vector<std::uint32_t> places_;  // of each node, among the hosts or the switches
  NodeId first_switch_;
  std::size_t ports_ = 0;
  std::map<NodeId, ObservedNode> observed_;
};

}  // namespace weft
