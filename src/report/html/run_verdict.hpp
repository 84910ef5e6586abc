#pragma once

#include "diagnosis/diagnosis.hpp"
#include "report/html/page.hpp"
#include "scenario/scenario.hpp"
#include "simulation/results.hpp"

namespace weft::html {

/// The first job that did not finish, or else the first; never one in the background.
JobId leading_job(const Scenario& scenario, const Results& results);

/// That job's time against its ideal, what held it back, and what that costs.
Verdict run_verdict(const Scenario& scenario, const Results& results, const Diagnosis& diagnosis);

}  // namespace weft::html
