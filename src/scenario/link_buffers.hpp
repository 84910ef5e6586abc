// How much buffer a link needs to be lossless and full, under PFC and under credits.
#pragma once

#include "core/ids.hpp"
#include "core/units.hpp"

namespace weft {

struct Cable;
struct Scenario;

/// A PFC frame with its preamble and gap.
inline constexpr Bytes kPauseFrame = 84_B;

/// Credits count blocks of 64 bytes.
constexpr std::int64_t blocks_of(Bytes size) { return divide_up(size.count(), 64); }

/// What a packet spends in the two ends' pipelines on its way from one node to the next.
Time pipeline_delay(const Scenario& scenario, NodeId from, NodeId to);

/// The least rate of a link whose packets a node forwards before all of them is in. From a slower
/// one they would run dry on the way out.
Rate cut_through_rate(const Scenario& scenario, NodeId node);

/// The bytes that can still arrive after a port decides to pause its peer.
Bytes pfc_headroom(Rate rate, Time cable_delay, Time pipeline_in, Bytes largest_frame);

/// One lane's credits for one direction of a link.
struct CreditLoop {
  Bytes buffer;
  Bytes needed;  ///< to keep the link full
  Rate rate;     ///< what `buffer` allows
};
CreditLoop credit_loop(const Scenario& scenario, NodeId from, NodeId to, const Cable& cable,
                       Bytes frame);

}  // namespace weft
