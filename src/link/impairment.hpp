#pragma once

#include "wire/context.hpp"

namespace weft {

/// What faults have cost one end of a link.
struct FaultCounters {
  std::int64_t lost_packets = 0;  ///< on their way here
  Bytes lost_bytes;
  std::int64_t crc_errors = 0;  ///< among the lost
  std::int64_t link_downs = 0;
  Time slowed;  ///< how much longer it took to send than it would have at its full rate
};

/// The state of a port that a fault has touched. Other ports have none.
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
