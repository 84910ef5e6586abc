// Measures that both a rule and one of the six answers need.
#pragma once

#include "diagnosis/view.hpp"

namespace weft {

/// A port's bit errors before FEC.
struct OpticHealth {
  double first = 0;  ///< the BER of the first interval
  double worst = 0;
  int top_bin = 0;          ///< the most symbols corrected in one codeword
  int strength = kFecBins;  ///< the most that its FEC can
  Time since = kNever;      ///< when it left the healthy range

  bool is_degrading() const { return since != kNever; }
};
OpticHealth optic_health(const FabricView& view, PortIndex port);

/// Uncorrectable codewords, symbol errors and damaged frames.
std::int64_t errors_after_fec(const FabricView& view, PortIndex port);

/// Frames that a port refused, where no counter tells whether they were damaged.
std::int64_t unexplained_errors(const FabricView& view, PortIndex port);

struct PlaneLoad {
  int plane = 0;
  std::int64_t bytes = 0;  ///< that hosts sent into it
  std::int64_t packets = 0;
  std::int64_t signals = 0;  ///< its marks, trims, drops and pauses
  Time congested_since = kNever;
};
/// Empty for a fabric of one plane.
std::vector<PlaneLoad> plane_loads(const FabricView& view);

/// An egress queue that stood, marked, trimmed or dropped.
struct Congestion {
  Time since = kNever;
  Bytes deepest;
  std::int64_t marks = 0;
  std::int64_t lost = 0;

  bool found() const { return since != kNever; }
  std::string text() const;
};
Congestion congestion_at(const FabricView& view, PortIndex port);

/// The least that any sending host computed in its steps. A link that is busy for a small share of
/// this cannot have cost a job much.
Time least_computing(const FabricView& view);

/// What all NICs together have sent.
std::int64_t host_packets(const FabricView& view);

/// "31 NICs resent 1,200 packets", or "" if none did.
std::string resends_text(const FabricView& view);

}  // namespace weft
