#pragma once

#include <string>
#include <vector>

#include "analysis/replay/replay.hpp"
#include "report/html/page.hpp"

namespace weft {

/// A table for each run, then the verdicts.
std::string replay_text(const std::vector<ReplayedRun>& runs);
std::string replay_json(const std::string& name, const std::vector<ReplayedRun>& runs);
html::Page replay_page(const std::string& name, const std::vector<ReplayedRun>& runs);

}  // namespace weft
