// When a connection that has lost packets tries again, and when it gives up.
#pragma once

#include <string>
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
  const std::string& why_given_up() const { return why_given_up_; }

 private:
  Time round_trip_;
  Time repair_;
  std::vector<Time> timeouts_;
  Time probe_period_ = kNever;
  Time gives_up_after_ = kNever;
  std::string why_given_up_;
};

}  // namespace weft
