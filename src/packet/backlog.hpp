// How many packets a run will hold at once, from a fluid model of its busiest moment.
#pragma once

#include <span>

#include "scenario/job_load.hpp"

namespace weft {

struct Backlog {
  double queued = 0;
  double on_links = 0;
  /// Those of which a selective sender keeps a record.
  double tracked = 0;
};

Backlog expected_backlog(const Scenario& scenario, std::span<const JobLoad> loads);

}  // namespace weft
