// The series in Prometheus's answers, whether they were saved or come from a server.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "io/json.hpp"
#include "telemetry/telemetry.hpp"

namespace weft {

/// A series' name is its label `__name__`.
using Labels = std::map<std::string, std::string>;
/// By Unix time in milliseconds.
using Samples = std::map<std::int64_t, long double>;
using SeriesSet = std::map<Labels, Samples>;

/// Empty if there is no such label.
std::string label_of(const Labels& labels, const std::string& name);

/// Adds the series of an answer to `query` or `query_range`. Throws BadText.
void add_answer(const ParsedJson& answer, SeriesSet& series);

/// The telemetry of the run that `weft metrics` exported. Nothing if its cabling is not among the
/// series. Throws BadText.
std::optional<Telemetry> exported_run(const SeriesSet& series);

}  // namespace weft
