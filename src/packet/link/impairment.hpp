// The state of a port that a fault has touched.
#pragma once

#include "packet/context.hpp"
#include "results/counters.hpp"

namespace weft {

/// Other ports have none.
class Impairment {
 public:
  void set(const PortCondition& condition);
  /// Whether the link damages or drops this packet.
  bool loses(const Packet& packet, Rate rate);

  Time up_since;
  Bytes sent_before;  ///< its last change of rate
  FaultCounters counters;

 private:
  double loss_ = 0;
  double hazard_ = 0;            // of each codeword
  double until_next_error_ = 0;  // as a sum of hazards, so that a frame costs no random draw
  Random random_;
};

}  // namespace weft
