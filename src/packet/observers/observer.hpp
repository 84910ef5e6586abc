// Watches one node at every instant at which something happens there.
#pragma once

#include <memory>
#include <vector>

#include "packet/context.hpp"

namespace weft {

class Observer {
 public:
  virtual ~Observer() = default;

  /// Before the node sees it.
  virtual void on_arrival(const Packet& /*packet*/) {}
  /// All that happens at `now` has happened.
  virtual void after(Time /*now*/) {}
};

/// Runs a node one instant at a time, so that nodes that nobody watches pay nothing for it.
class ObservedNode final : public Node {
 public:
  explicit ObservedNode(Node& node) : node_(node) {}

  void add(Observer& observer) { observers_.push_back(&observer); }

  Time run(std::span<Packet* const> arrivals, Time until) override;
  void set_condition(Time now, PortId port, const PortCondition& condition) override;

 private:
  Node& node_;
  std::vector<Observer*> observers_;
  Time done_;  // all before it has happened
};

}  // namespace weft
