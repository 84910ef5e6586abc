#include "control/fault_driver.hpp"

namespace weft {

FaultDriver::FaultDriver(ControlState& state, ControlledFabric& fabric)
    : state_(state), fabric_(fabric), rerouter_(state, fabric) {
  replan(Time{});
  if (plan_.manager) return;
  convergence_delays_.insert(plan_.convergence.begin(), plan_.convergence.end());
  convergence_delays_.erase(kNever);
}

bool FaultDriver::advance(Time now) {
  while (next_change() <= now) {
    while (next_change() <= now) {
      const auto due = agenda_.extract(agenda_.begin());
      if (const auto* fault = std::get_if<std::size_t>(&due.mapped())) {
        change(*fault, due.key());
      } else {
        std::get<std::function<void()>>(due.mapped())();
      }
    }
    if (!std::exchange(capacity_changed_, false)) break;
    for (const Time delay : convergence_delays_) {
      agenda_.emplace(now + delay, [this, now, delay] { rerouter_.converge(now, delay); });
    }
  }
  return std::exchange(topology_changed_, false);
}

void FaultDriver::plan(std::size_t fault, Time at) {
  if (at != kNever) agenda_.emplace(at, fault);
}

void FaultDriver::replan(Time now) {
  std::erase_if(agenda_,
                [](const auto& due) { return std::holds_alternative<std::size_t>(due.second); });
  for (std::size_t index = 0; index < plan_.faults.size(); ++index) {
    plan(index, plan_.faults[index].next_change(now - 1_ps));
  }
}

void FaultDriver::change(std::size_t index, Time now) {
  const Fault& fault = plan_.faults[index];
  plan(index, fault.next_change(now));
  if (fault.maintained) return change_maintenance(index, now);
  for (const LinkId link : fault.links) {
    change_end({link, plan_.graph.links()[link].a}, now);
    change_end({link, plan_.graph.links()[link].b}, now);
  }
  capacity_changed_ = capacity_changed_ || fault.down || fault.factor != 1;
  topology_changed_ = topology_changed_ || fault.down;
}

void FaultDriver::change_end(const LinkHealth::End& end, Time now) {
  const auto [link, node] = end;
  const Graph& graph = plan_.graph;
  const PortId port = graph.port_of(node, link);
  const PortCondition condition = state_.links.condition(link, node, now);
  fabric_.set_condition(now, node, port, condition);
  if (state_.health.set(end, now, condition)) {
    const bool runs_bgp = plan_.is_ethernet && !graph.is_host(node) &&
                          !graph.is_host(graph.ports(node)[port].peer) &&
                          plan_.convergence_of(node) != kNever;
    state_.log.add_link_state(now, node, port, condition.up, runs_bgp);
  }
  if (plan_.drain) watch(end, now);
}

void FaultDriver::change_maintenance(std::size_t index, Time now) {
  const Fault& fault = plan_.faults[index];
  const bool begins = fault.is_active(now);
  state_.log.add(now, begins ? Event::What::maintenance_begins : Event::What::maintenance_ends,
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
  const DrainPolicy& policy = *plan_.drain;
  const Time alarm = state_.health.alarm_time(end, now, policy);
  if (alarm == kNever || condemned_.contains(end.first)) return;
  const Time poll = policy.poll * divide_up(alarm.count(), policy.poll.count());
  if (!polls_.emplace(poll, end).second) return;
  agenda_.emplace(poll, [this, end, poll, &policy] {
    polls_.erase({poll, end});
    if (state_.health.alarm_time(end, poll, policy) > poll ||
        !condemned_.insert(end.first).second) {
      return;
    }
    const Time at = poll + policy.delay;
    agenda_.emplace(at, [this, link = end.first, at] { drain(link, at); });
  });
}

void FaultDriver::drain(LinkId link, Time now) {
  const bool done = rerouter_.drain(plan_.faults.size() + link, {&link, 1}, {}, now);
  state_.drains.push_back({link, now, done});
  if (!done) return;
  topology_changed_ = true;
  for (const NodeId node : {plan_.graph.links()[link].a, plan_.graph.links()[link].b}) {
    state_.log.add(now, Event::What::link_drained, node, plan_.graph.port_of(node, link));
  }
}

}  // namespace weft
