// Finds a plane that loses only part of its packets, and so still answers probes.
#pragma once

#include <vector>

#include "core/fifo.hpp"
#include "wire/packet.hpp"

namespace weft {

/// Cumulative ACKs show one loss at a time: at a timeout, that of the first packet that is not
/// acknowledged. It counts against the plane that carried it. A plane with too many is left for a
/// while, and for twice as long each time that it loses again.
class PlaneSuspicion {
 public:
  /// From the connection's first timeout, when all from `acknowledged` on is about to be resent.
  PlaneSuspicion(std::size_t planes, int losses_to_leave, Time timeout, Psn acknowledged)
      : planes_(planes), losses_to_leave_(losses_to_leave), timeout_(timeout), gap_(acknowledged) {}

  void on_send(Psn psn, std::uint8_t plane, Time now) {
    departures_.reach(static_cast<std::size_t>(psn - gap_)) = {now, plane};
  }
  /// `echoed` is when the packet that drew it left. True if a plane is trusted again.
  bool on_reply(Time now, Time echoed, Psn acknowledged);
  /// True if a plane is left.
  bool on_timeout(Time now);

  /// Planes as bits. All of them, if none is trusted.
  std::uint32_t trusted_among(std::uint32_t planes) const {
    return (planes & ~left_) != 0 ? planes & ~left_ : planes;
  }

 private:
  struct Departure {
    Time at = kNever;
    std::uint8_t plane = 0;
  };
  struct Plane {
    int losses = 0;
    Time returns_at;
    Time forgiven_at;
  };

  std::vector<Plane> planes_;
  int losses_to_leave_;
  Time timeout_;
  Psn gap_;
  Fifo<Departure> departures_;  // the latest of each packet, from `gap_` on
  Time latest_echo_;
  std::uint32_t left_ = 0;
};

}  // namespace weft
