#include "packet/switch/pause_watchdog.hpp"

namespace weft {

void PauseWatchdog::on_pauses(PortId port, unsigned lanes, SwitchView& view) {
  const Time due = view.now() + settings_.detection;
  for (Lane lane = 0; lane < kPriorities; ++lane) {
    if ((lanes >> lane & 1U) != 0) {
      paused_.try_emplace({port, lane}, Watch{due});
    } else if (const auto lifted = paused_.extract({port, lane});
               lifted && lifted.mapped().storming) {
      set_storm_(port, lane, false);
    }
  }
  if (lanes != 0 && due < timer_) view.set_timer(timer_ = due);
}

void PauseWatchdog::on_timer(SwitchView& view) {
  timer_ = kNever;
  for (auto& [queue, watch] : paused_) {
    if (watch.due <= view.now()) {
      watch = {view.now() + (watch.storming ? settings_.detection : settings_.restoration),
               !watch.storming};
      set_storm_(queue.first, queue.second, watch.storming);
    }
    timer_ = std::min(timer_, watch.due);
  }
  view.set_timer(timer_);
}

}  // namespace weft
