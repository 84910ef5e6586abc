// How the flow engine has some of its activities run on their own, without knowing of packets.
#pragma once

#include <span>
#include <vector>

#include "flow/activity.hpp"
#include "runtime/run_options.hpp"

namespace weft {

/// Runs pieces on the fabric as it is at the first one's start. They are in the order of their
/// starts.
class Sampler {
 public:
  struct AsPackets {
    std::vector<Time> ends;  ///< by group, of its last piece
    Time busiest_link;       ///< for how long it was sending
    std::int64_t packets = 0;
  };

  virtual ~Sampler() = default;

  /// It stops once it is far past `packets`, and estimates the ends from the pace until then.
  virtual AsPackets run_packets(std::span<const Piece> pieces, Time expected_end,
                                double packets) const = 0;
  /// With one correction for each group. Gives the groups' ends.
  virtual std::vector<Time> run_flows(std::span<const Piece> pieces,
                                      std::span<const GivenFactor> factors) const = 0;
};

}  // namespace weft
