// The parts that the reports of all studies share.
#pragma once

#include "report/json.hpp"
#include "scenario/changes.hpp"
#include "scenario/comparison.hpp"

namespace weft {

/// Its command, format and name.
Json document_head(const std::string& command, const std::string& name);

/// For warnings and notes, which many rows share.
void add_once(std::vector<std::string>& texts, const std::string& text);

/// Each as `KEY=VALUE`.
std::string changes_text(const Changes& changes, const char* separator);
/// As `--set` flags for a shell, each on a line.
std::string set_flags(const Changes& changes);
/// Keys with values, each pair fit for `--set`.
Json changes_json(const Changes& changes);
Json rates_json(const CostRates& rates);

}  // namespace weft
