#include "packet/observers/observer.hpp"

#include <algorithm>

namespace weft {

Time ObservedNode::run(std::span<Packet* const> arrivals, Time until) {
  Time timer = node_.run({}, done_);
  done_ = until;
  while (true) {
    const Time now = arrivals.empty() ? timer : std::min(timer, arrivals.front()->at);
    if (now >= until) return timer;
    std::size_t count = 0;
    for (; count < arrivals.size() && arrivals[count]->at == now; ++count) {
      for (Observer* observer : observers_) observer->on_arrival(*arrivals[count]);
    }
    timer = node_.run(arrivals.first(count), now + 1_ps);
    arrivals = arrivals.subspan(count);
    for (Observer* observer : observers_) observer->after(now);
  }
}

void ObservedNode::set_condition(Time now, PortId port, const PortCondition& condition) {
  node_.set_condition(now, port, condition);
  for (Observer* observer : observers_) observer->after(now);
}

}  // namespace weft
