// Takes packets in any order, and reports the first gap and a bitmap of 64 packets beyond it.
#pragma once

#include "packet/nic/transport/reorder_window.hpp"

namespace weft {

/// When a selective receiver replies without being asked.
struct SackPolicy {
  std::int64_t span = 0;
  Bytes every = Bytes::max();
  bool on_disorder = false;
  Bytes nack_shorter_by = {};  ///< than a SACK
};

/// The bitmap starts at the oldest arrival that has not been reported.
class SelectiveReceiver final : public Receiver {
 public:
  explicit SelectiveReceiver(const SackPolicy& policy) : policy_(policy), window_(policy.span) {}

  Reception on_data(const Packet& packet, Packet& reply) override;
  void report(Packet& reply) override;

 private:
  static constexpr Psn kBitmap = 64;
  static constexpr Psn kNone = std::numeric_limits<Psn>::max();

  SackPolicy policy_;
  ReorderWindow window_;
  Bytes unreported_bytes_;
  Psn oldest_unreported_ = kNone;  // both beyond the first gap when they arrived
  Psn newest_unreported_ = 0;
};

}  // namespace weft
