#pragma once

#include <iosfwd>

#include "diagnosis/diagnosis.hpp"
#include "formats/counters/collected.hpp"
#include "report/html/page.hpp"
#include "scenario/scenario.hpp"
#include "simulation/results.hpp"

namespace weft {

/// For `html::page_file("run", ...)`. Without `Results::telemetry` it has no map and no charts of
/// counters.
void write_run_page(std::ostream& out, const Scenario& scenario, const Results& results,
                    const Diagnosis& diagnosis);

/// For `html::page_file("diagnose", ...)`. It shows as much as was collected, with the notes on it.
void write_diagnosis_page(std::ostream& out, const Collected& collected,
                          const Diagnosis& diagnosis);

}  // namespace weft
