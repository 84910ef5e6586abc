#include "simulation/fault_driver.hpp"

namespace weft {

FaultDriver::FaultDriver(const Scenario& scenario, const LinkStates& states, Fabric& fabric,
                         Wake wake)
    : scenario_(scenario),
      states_(states),
      fabric_(fabric),
      wake_(wake),
      rerouter_(scenario, states, fabric, std::move(wake)),
      health_(scenario.graph, scenario.seeds().of("fec")),
      log_(scenario) {
  for (std::size_t index = 0; index < scenario.faults.size(); ++index) {
    plan(index, scenario.faults[index].at);
  }
  if (scenario.manager()) return;
  for (const auto& variant : scenario.switches.variants) {
    if (!variant.config.routing.is_static) convergence_delays_.insert(variant.config.convergence);
  }
}

bool FaultDriver::advance(Time now) {
  while (next_change() <= now) {
    while (next_change() <= now) agenda_.extract(agenda_.begin()).mapped()();
    if (!std::exchange(capacity_changed_, false)) break;
    for (const Time delay : convergence_delays_) {
      agenda_.emplace(now + delay, [this, now, delay] { rerouter_.converge(now, delay); });
    }
  }
  return std::exchange(topology_changed_, false);
}

void FaultDriver::plan(std::size_t fault, Time at) {
  if (at != kNever) agenda_.emplace(at, [this, fault, at] { change(fault, at); });
}

void FaultDriver::change(std::size_t index, Time now) {
  const Fault& fault = scenario_.faults[index];
  plan(index, fault.next_change(now));
  if (fault.maintained) return change_maintenance(index, now);
  for (const LinkId link : fault.links) {
    change_end({link, scenario_.graph.links()[link].a}, now);
    change_end({link, scenario_.graph.links()[link].b}, now);
  }
  capacity_changed_ = capacity_changed_ || fault.down || fault.factor != 1;
  topology_changed_ = topology_changed_ || fault.down;
}

void FaultDriver::change_end(const LinkHealth::End& end, Time now) {
  const auto [link, node] = end;
  const PortId port = scenario_.graph.port_of(node, link);
  const PortCondition condition = states_.condition(link, node, now);
  if (fabric_.has(node)) {
    fabric_.node(node).set_condition(now, port, condition);
    if (scenario_.graph.is_host(node)) fabric_.host(node).set_speed(now, condition.feed);
  }
  wake_(node, now);
  if (health_.set(end, now, condition)) log_.add_link_state(now, node, port, condition.up);
  if (scenario_.drain) watch(end, now);
}

void FaultDriver::change_maintenance(std::size_t index, Time now) {
  const Fault& fault = scenario_.faults[index];
  const bool begins = fault.is_active(now);
  log_.add(now, begins ? Event::What::maintenance_begins : Event::What::maintenance_ends,
           *fault.maintained);
  if (begins) {
    rerouter_.drain(index, fault.links, fault.maintained, now);
  } else {
    rerouter_.restore(index, now);
  }
  topology_changed_ = true;
}

/// Only the polls that could raise an alarm are made, so a quiet link costs nothing.
void FaultDriver::watch(const LinkHealth::End& end, Time now) {
  const DrainPolicy& policy = *scenario_.drain;
  const Time alarm = health_.alarm_time(end, now, policy);
  if (alarm == kNever || condemned_.contains(end.first)) return;
  const Time poll = policy.poll * divide_up(alarm.count(), policy.poll.count());
  if (!polls_.emplace(poll, end).second) return;
  agenda_.emplace(poll, [this, end, poll, &policy] {
    polls_.erase({poll, end});
    if (health_.alarm_time(end, poll, policy) > poll || !condemned_.insert(end.first).second) {
      return;
    }
    const Time at = poll + policy.delay;
    agenda_.emplace(at, [this, link = end.first, at] { drain(link, at); });
  });
}

void FaultDriver::drain(LinkId link, Time now) {
  const bool done = rerouter_.drain(scenario_.faults.size() + link, {&link, 1}, {}, now);
  drained_.push_back({link, now, done});
  if (!done) return;
  topology_changed_ = true;
  for (const NodeId node : {scenario_.graph.links()[link].a, scenario_.graph.links()[link].b}) {
    log_.add(now, Event::What::link_drained, node, scenario_.graph.port_of(node, link));
  }
}

}  // namespace weft
