#pragma once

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
  std::string question;
  std::string text;
  bool known = true;  ///< false where the telemetry cannot tell
};

struct Diagnosis {
  std::vector<Answer> answers;
  std::vector<Finding> findings;  ///< the root cause first; none in a healthy fabric
};

Diagnosis diagnose(const Telemetry& telemetry);

}  // namespace weft
