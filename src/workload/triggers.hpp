// Triggers let flows start when others finish, as in htsim's traffic files.
#pragma once

#include <span>
#include <vector>

#include "core/ids.hpp"

namespace weft {

inline constexpr std::uint32_t kNoTrigger = ~0U;

struct Trigger {
  struct Waiter {
    HostId host = 0;
    std::uint32_t flow = 0;
  };

  bool one_at_a_time = false;  ///< each firing starts the next waiter
  std::uint32_t count = 1;     ///< otherwise this firing starts them all
  std::vector<Waiter> waiters = {};
};
using TriggerPlan = std::vector<Trigger>;

/// How often each trigger has fired in one iteration.
class TriggerState {
 public:
  explicit TriggerState(const TriggerPlan& plan) : plan_(&plan), firings_(plan.size()) {}

  /// Gives the flows that start now.
  std::span<const Trigger::Waiter> fire(std::uint32_t index) {
    const Trigger& trigger = (*plan_)[index];
    const std::uint32_t earlier = firings_[index]++;
    const std::span<const Trigger::Waiter> waiters = trigger.waiters;
    if (trigger.one_at_a_time) {
      return earlier < waiters.size() ? waiters.subspan(earlier, 1) : waiters.first(0);
    }
    return earlier + 1 == trigger.count ? waiters : waiters.first(0);
  }

 private:
  const TriggerPlan* plan_;
  std::vector<std::uint32_t> firings_;
};

}  // namespace weft
