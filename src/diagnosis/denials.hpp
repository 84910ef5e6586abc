// Keeps a question from being answered "No" from half of the data.
#pragma once

#include "diagnosis/diagnosis.hpp"
#include "telemetry/counters/collected.hpp"

namespace weft {

/// `answers` are to the six questions, in their order.
void withhold_denials(std::vector<Answer>& answers, const std::vector<UnreadPart>& unread);

}  // namespace weft
