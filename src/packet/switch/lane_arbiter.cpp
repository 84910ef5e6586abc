#include "packet/switch/lane_arbiter.hpp"

#include <algorithm>
#include <bit>

namespace weft {

LaneArbiter::LaneArbiter(std::span<const ClassConfig* const> lanes, std::size_t ports)
    : lanes_(lanes.size()), owed_(lanes_ > 1 ? lanes_ * ports : 0) {
  constexpr std::int64_t kUnitCost = 1 << 24;
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    if (lanes[lane]->strict) strict_ |= 1U << lane;
    cost_[lane] = lanes[lane]->strict ? 0 : kUnitCost / lanes[lane]->weight;
  }
}

Lane LaneArbiter::choose(PortId port, unsigned ready) {
  if ((ready & strict_) != 0) return static_cast<Lane>(std::bit_width(ready & strict_) - 1);
  const std::span<std::int64_t> owed(&owed_[port * lanes_], lanes_);
  auto best = static_cast<Lane>(std::countr_zero(ready));
  for (std::size_t lane = best + 1U; lane < lanes_; ++lane) {
    if ((ready >> lane & 1U) != 0 && owed[lane] < owed[best]) best = static_cast<Lane>(lane);
  }
  // An idle lane saves up no credit.
  const std::int64_t advance = owed[best];
  for (std::int64_t& ahead : owed) ahead = std::max<std::int64_t>(ahead - advance, 0);
  return best;
}

}  // namespace weft
