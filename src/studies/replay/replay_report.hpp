// What `weft replay` reports. `name` is that of the log.
#pragma once

#include <string>
#include <vector>

#include "io/json.hpp"
#include "report/document.hpp"
#include "studies/replay/replay.hpp"

namespace weft {

const char* verdict_name(ReplayVerdict verdict);
report::Tone tone_of(ReplayVerdict verdict);

report::Document replay_document(const std::string& name, const std::vector<ReplayedRun>& runs);
Json replay_json(const std::string& name, const std::vector<ReplayedRun>& runs);

}  // namespace weft
