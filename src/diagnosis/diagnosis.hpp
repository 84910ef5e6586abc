// Finds from telemetry alone what slowed a fabric, and answers the standard questions.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "telemetry/telemetry.hpp"

namespace weft {

struct Finding {
  std::string cause;               ///< such as "lossy-link"
  std::vector<std::string> where;  ///< a link's two ends, or devices
  Time since;
  std::vector<std::string> evidence;
  std::string advice;
};

struct Answer {
  /// From the least telling to the most.
  enum class Kind : std::uint8_t { no_data, needs_second_snapshot, nothing_seen, seen };

  Kind kind = Kind::no_data;
  std::string text;
  std::string question = {};

  bool known() const { return kind >= Kind::nothing_seen; }
};

struct Diagnosis {
  std::vector<Answer> answers;
  std::vector<Finding> findings;  ///< the root cause first; none in a healthy fabric
};

/// Where the telemetry leaves out stretches of a run, `clock` gives the run's time for one of its
/// own. The findings and the answers are then dated by that.
Diagnosis diagnose(const Telemetry& telemetry, std::function<Time(Time)> clock = {});

}  // namespace weft
