// For programs that link the library. docs/install.md shows how.
#pragma once

#include <string>
#include <vector>

#include "core/error.hpp"

namespace weft {

struct RunRequest {
  std::string scenario;               ///< the path of its file
  std::vector<std::string> set = {};  ///< each as after `--set`: "nic.cc=none"
  unsigned threads = 0;               ///< 0 chooses by the size of the scenario
  bool report = false;                ///< whether to make `RunReply::report`
};

struct RunReply {
  bool completed = false;  ///< every job finished, and `verify` found no corrupt byte
  std::string json;        ///< as `weft run --json` prints it
  std::string report;      ///< the content of report.html
  std::vector<std::string> warnings;
};

/// Simulates a scenario. Throws InputError, with the file and line, if it is not valid.
RunReply run(const RunRequest& request);

}  // namespace weft
