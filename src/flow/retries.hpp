// When a connection that has lost packets tries again, and when it gives up.
#pragma once

#include <vector>

#include "scenario/nic_config.hpp"

namespace weft {

/// It takes the times from the transport's own sender, which it leaves without any reply.
class Retries {
 public:
  Retries(const NicConfig& sender, const Transport& transport, Time round_trip, Rate rate);

  /// What one loss costs, where the way itself is sound.
  Time repair() const { return repair_; }
  /// From the first loss until the connection sends again, if its way is back after `outage`.
  Time resumes_after(Time outage) const;
  /// kNever if it never does.
  Time gives_up_after() const { return gives_up_after_; }
  std::int64_t retries_spent() const { return retries_spent_; }

 private:
  Time round_trip_;
  Time repair_;
  std::vector<Time> timeouts_;
  Time probe_period_ = kNever;
  Time gives_up_after_ = kNever;
  std::int64_t retries_spent_ = 0;
};

}  // namespace weft
