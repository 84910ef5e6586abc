// How both kinds of DCQCN raise their rate again after a cut.
#pragma once

#include <algorithm>

#include "wire/congestion_control.hpp"

namespace weft {

/// For one path.
struct RecoverySettings {
  Time period;
  Bytes bytes;  ///< 0 for no byte counter
  std::int64_t threshold = 0;
  Rate additive_step;
  Rate hyper_step;
};

/// The rate increase that both kinds of DCQCN take from QCN. A timer and a byte counter each
/// count stages, and every stage halves the distance to a target rate. Past the threshold the
/// target itself rises.
class StagedRecovery : public CongestionControl {
 public:
  void on_send(Time /*now*/, Packet& packet, Extension* /*extension*/) override {
    if (next_stage_ == kNever || settings_.bytes == 0_B) return;
    sent_ += packet.size();
    if (sent_ < settings_.bytes) return;
    sent_ = 0_B;
    raise();
    ++byte_stages_;
  }

 protected:
  StagedRecovery(const PathFacts& path, const RecoverySettings& settings)
      : CongestionControl(path), settings_(settings), target_(path.line_rate) {}

  Time next_stage() const { return next_stage_; }
  bool has_raised() const { return time_stages_ + byte_stages_ > 0; }
  void aim_at_current_rate() { target_ = rate(); }

  void restart_recovery(Time now) {
    time_stages_ = byte_stages_ = 0;
    sent_ = 0_B;
    next_stage_ = now + settings_.period;
  }

  void take_timed_stage(Time now) {
    raise();
    ++time_stages_;
    next_stage_ = rate() < path().line_rate ? now + settings_.period : kNever;
  }

 private:
  void raise() {
    const std::int64_t by_bytes = settings_.bytes == 0_B ? time_stages_ : byte_stages_;
    if (std::min(time_stages_, by_bytes) > settings_.threshold) {
      target_ += settings_.hyper_step;
    } else if (std::max(time_stages_, by_bytes) >= settings_.threshold) {
      target_ += settings_.additive_step;
    }
    target_ = std::min(target_, path().line_rate);
    set_rate(target_ - (target_ - rate()) / 2);
  }

  RecoverySettings settings_;
  Rate target_;
  Time next_stage_ = kNever;
  Bytes sent_;
  std::int64_t time_stages_ = 0;
  std::int64_t byte_stages_ = 0;
};

}  // namespace weft
