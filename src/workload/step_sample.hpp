// What a collective sends, told from a sample of its steps, of which there may be billions.
#pragma once

#include <span>
#include <vector>

#include "workload/schedule.hpp"

namespace weft {

/// Enough to know their total to about 2%.
inline constexpr std::size_t kSampledSends = 4096;

struct SampledSend {
  std::size_t group = 0;
  Rank from = 0;
  Rank to = 0;
  Bytes size;
  double count = 1;  ///< the sends that it stands for
};

/// About `wanted` sends, or all if they are few, of `groups` that each have so many ranks.
std::vector<SampledSend> sample_sends(std::span<const Steps* const> groups, Rank ranks,
                                      std::size_t wanted);

/// The most that one of its connections has unacknowledged, if that is `window` messages at most.
Bytes usual_burst(const Steps& steps, Rank ranks, double connections, double window);

}  // namespace weft
