// A run's results and a checked scenario, as JSON.
#pragma once

#include <optional>
#include <string>

#include "io/json.hpp"
#include "results/results.hpp"
#include "scenario/scenario_file.hpp"

namespace weft {

Json results_document(const Scenario& scenario, const Results& results);
/// `with_records` adds what would otherwise go to tables: the probes and the packets' journeys.
std::string results_json(const Scenario& scenario, const Results& results,
                         bool with_records = false);
std::string check_json(const Scenario& scenario);
std::string scenario_json(const Value& settings);

/// The document of another command, with the mark that `results_json` gives an interrupted run.
Json marked_partial(Json document);
/// Whether a saved document has that mark. Its start is enough.
bool is_marked_partial(const std::string& saved);

template <class Number>
Json or_null(const std::optional<Number>& number) {
  return number ? Json(*number) : Json();
}
inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace weft
