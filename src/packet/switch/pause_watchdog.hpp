// Declares a storm on a queue that has been paused for too long.
#pragma once

#include <functional>
#include <map>

#include "scenario/switch_config.hpp"

namespace weft {

/// The switch then drops its packets, which breaks a deadlock and stops pauses from spreading.
class PauseWatchdog final : public SwitchAlgorithm {
 public:
  using SetStorm = std::function<void(PortId, Lane, bool)>;

  PauseWatchdog(const WatchdogSettings& settings, SetStorm set_storm)
      : settings_(settings), set_storm_(std::move(set_storm)) {}

  /// `lanes` are all those that are now paused on the port.
  void on_pauses(PortId port, unsigned lanes, SwitchView& view);
  void on_timer(SwitchView& view) override;

 private:
  struct Watch {
    Time due;
    bool storming = false;
  };

  WatchdogSettings settings_;
  SetStorm set_storm_;
  std::map<std::pair<PortId, Lane>, Watch> paused_;
  Time timer_ = kNever;
};

}  // namespace weft
