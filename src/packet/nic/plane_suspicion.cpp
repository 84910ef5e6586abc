#include "packet/nic/plane_suspicion.hpp"

#include <algorithm>

#include "wire/transport.hpp"

namespace weft {

bool PlaneSuspicion::on_reply(Time now, Time echoed, Psn acknowledged) {
  latest_echo_ = std::max(latest_echo_, echoed);
  for (; gap_ < acknowledged; ++gap_) {
    if (!departures_.empty()) departures_.pop_front();
  }
  const std::uint32_t before = left_;
  for (std::size_t index = 0; left_ != 0 && index < planes_.size(); ++index) {
    if (planes_[index].returns_at <= now) left_ &= ~(1U << index);
  }
  return left_ != before;
}

bool PlaneSuspicion::on_timeout(Time now) {
  // Trying a bad plane again costs one timeout, so its absence is counted in those.
  constexpr std::int64_t kShortestAbsence = 8;
  constexpr std::int64_t kLongestAbsence = 128;
  // Unless a later packet has been answered, everything may merely be paused.
  if (departures_.empty() || departures_.front().at >= latest_echo_) return false;
  const std::uint8_t index = departures_.front().plane;
  Plane& plane = planes_[index];
  plane.losses = now < plane.forgiven_at ? plane.losses + 1 : 1;
  const Time absence = doubled(timeout_ * kShortestAbsence, plane.losses - losses_to_leave_,
                               timeout_ * kLongestAbsence);
  plane.forgiven_at = now + absence * 2;
  if (plane.losses < losses_to_leave_) return false;
  plane.returns_at = now + absence;
  left_ |= 1U << index;
  return true;
}

}  // namespace weft
