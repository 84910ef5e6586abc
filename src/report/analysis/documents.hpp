#pragma once

#include "analysis/changes.hpp"
#include "report/json_document.hpp"
#include "scenario/comparison.hpp"

/// Parts that the JSON documents of `compare`, `lab` and `tune` share.
namespace weft {

/// Its command, format and name.
Json document_head(const std::string& command, const std::string& name);

/// Keys with values, each pair fit for `--set`.
Json changes_json(const Changes& changes);
Json rates_json(const CostRates& rates);

}  // namespace weft
