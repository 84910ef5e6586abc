// Tells on stderr how a live run goes. On a terminal that is a panel of the jobs' progress and the
// links' load, which is redrawn in place and wiped at the end.
#pragma once

#include "packet/live/live.hpp"

namespace weft {

class LiveDisplay {
 public:
  explicit LiveDisplay(const Scenario& scenario) : scenario_(scenario) {}
  LiveDisplay(const LiveDisplay&) = delete;
  LiveDisplay& operator=(const LiveDisplay&) = delete;
  ~LiveDisplay() { std::fputs(wipe().c_str(), stderr); }

  void show(const LiveStatus& status);
  /// It stays above the panel.
  void tell(const std::string& news);

 private:
  void introduce(const LiveStatus& status) const;
  void measure_loads(const LiveStatus& status);
  std::vector<std::string> job_rows(const LiveStatus& status) const;
  std::vector<std::string> link_rows(const LiveStatus& status, std::size_t room) const;
  std::string wipe();

  const Scenario& scenario_;
  std::optional<LiveStatus> measured_;  // where the loads' last period ended
  std::vector<double> loads_;           // by port
  std::size_t rows_shown_ = 0;
};

}  // namespace weft
