#pragma once

#include <nlohmann/json.hpp>

#include "scenario/scenario.hpp"
#include "simulation/results.hpp"

/// For documents that hold results or settings. The rest of weft needs only json.hpp.
namespace weft {

using Json = nlohmann::ordered_json;

/// Indented, and with a final line feed.
std::string dump(const Json& document);
Json to_json(const Value& value);
Json results_document(const Scenario& scenario, const Results& results);

}  // namespace weft
