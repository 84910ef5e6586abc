// The whole report on a run: its summary, and for the page a verdict, the map and the charts.
#pragma once

#include "diagnosis/diagnosis.hpp"
#include "report/document.hpp"
#include "results/results.hpp"
#include "scenario/scenario.hpp"

namespace weft::report {

/// Without `Results::telemetry` it has no map and no charts of counters.
Document run_document(const Scenario& scenario, const Results& results, const Diagnosis& diagnosis);

/// The first job that did not finish, or else the first; never one in the background.
JobId leading_job(const Results& results);

/// Of results with telemetry. It dates what it finds by the whole run's clock, even where
/// extrapolation has left out stretches.
Diagnosis diagnose_run(const Results& results);

/// That job's time against its ideal, what held it back, and what that costs.
Verdict run_verdict(const Scenario& scenario, const Results& results, const Diagnosis& diagnosis);

}  // namespace weft::report
