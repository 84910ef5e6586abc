// Variations of a scenario that several studies make.
#pragma once

#include <vector>

#include "scenario/changes.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// A job's keys, to run without the job that it waits for: from `start`.
Value job_keys_from(const Scenario& scenario, JobId job, Time start);

/// Where `auto` has chosen differently for the rows of a study, their difference would be in part
/// the engines'. They then all take flows, unless one needs packets.
EngineKind common_engine(const std::vector<const Scenario*>& scenarios);

/// The same for a study that runs each scenario many times, and so turns to flows sooner.
EngineKind engine_for_runs(const std::vector<const Scenario*>& scenarios, double runs_each);

/// What has `scenario` run on that engine. Nothing if it does so already, or names its own.
Changes engine_change(const Scenario& scenario, EngineKind engine);

}  // namespace weft
