#include "runtime/host_loop.hpp"

namespace weft {

void EventQueue::add(Time at, Action action) {
  if (free_.empty()) {
    free_.push_back(static_cast<std::uint32_t>(entries_.size()));
    entries_.emplace_back();
  }
  const std::uint32_t place = free_.back();
  free_.pop_back();
  entries_[place] = {std::move(action)};
  if (std::exchange(last_at_, at) == at) {
    entries_[last_].next = place;
  } else {
    runs_.push({at, added_++, place});
  }
  last_ = place;
}

void EventQueue::step() {
  const Run run = runs_.top();
  runs_.pop();
  now_ = run.at;
  for (std::uint32_t place = run.first; place != kEnd;) {
    if (place == last_) last_at_ = kNever;
    free_.push_back(place);
    const Entry entry = std::move(entries_[place]);
    place = entry.next;
    entry.action();
  }
}

void LoopEndpoint::set_alarm(Time at) {
  if (std::exchange(alarm_, at) == at || at == kNever) return;
  events_.add(at, [this] {
    if (alarm_ != now()) return;
    alarm_ = kNever;
    host_.on_alarm();
  });
}

void LoopEndpoint::carry(HostId peer, PortId /*lane*/, Time at, NvlinkMessage message) {
  events_.add(at,
              [to = &neighbour(peer), carried = std::move(message)] { to->on_nvlink(carried); });
}

}  // namespace weft
