// One line on stderr that is redrawn as a run goes on, and wiped when it ends.
#pragma once

#include <chrono>

#include "cli/streams.hpp"
#include "settings/quantity_text.hpp"
#include "simulation/simulation.hpp"

namespace weft {

class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (shown_) say("\r\033[K");
  }

  void show(const Progress& progress) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started_;
    say("\r\033[K{:3.0f}% of packets sent, {} simulated, {:.0f} s so far",
        100 * progress.share_sent, rounded(progress.simulated), elapsed.count());
    shown_ = true;
  }

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  bool shown_ = false;
};

}  // namespace weft
