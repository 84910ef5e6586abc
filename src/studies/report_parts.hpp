// The parts that the reports of all studies share.
#pragma once

#include "report/json.hpp"
#include "scenario/changes.hpp"
#include "scenario/comparison.hpp"

namespace weft {

/// Its command, format and name.
Json document_head(const std::string& command, const std::string& name);

/// Each as `KEY=VALUE`.
std::string changes_text(const Changes& changes, const char* separator);
/// Keys with values, each pair fit for `--set`.
Json changes_json(const Changes& changes);
Json rates_json(const CostRates& rates);

}  // namespace weft
