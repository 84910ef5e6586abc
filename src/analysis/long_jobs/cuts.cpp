#include "analysis/long_jobs/cuts.hpp"

#include <algorithm>

#include "core/limits.hpp"

namespace weft {

std::int64_t Cuts::iterations() const {
  std::int64_t total = 0;
  for (const Extrapolation::Stretch& stretch : stretches) total += stretch.iterations;
  return total;
}

Time Cuts::compressed(Time full) const {
  Time time = full;
  for (const Extrapolation::Stretch& stretch : stretches) {
    time -= std::clamp(full - stretch.start, Time{}, stretch.length);
  }
  return time;
}

Time Cuts::expanded(Time compressed) const {
  Time time = compressed;
  for (const Extrapolation::Stretch& stretch : stretches) {
    if (time > stretch.start) time += stretch.length;
  }
  return time;
}

// The lists are set whole, as a path cannot reach an entry whose name has a dot or is a number.
Scenario compress(const Scenario& full, const ScenarioLoader& load, const Cuts& cuts,
                  std::int64_t iterations) {
  Value jobs = full.settings["jobs"];
  for (Value& job : jobs.edit_items()) {
    job.edit("start") = Value(cuts.compressed(job["start"].time()));
  }
  jobs.edit_items()[cuts.job].edit("iterations") = Value(iterations);
  Changes changes = {{"jobs", jobs}};

  Value faults = full.settings["faults"];
  if (!faults.items().empty()) {
    for (Value& fault : faults.edit_items()) {
      const Time at = fault["at"].time();
      fault.edit("at") = Value(cuts.compressed(at));
      if (!fault["for"].given()) continue;
      fault.edit("for") = Value(cuts.compressed(at + fault["for"].time()) - cuts.compressed(at));
    }
    changes.push_back({"faults", faults});
  }
  Scenario scenario = load_changed(load, changes);
  scenario.until = cuts.compressed(std::min(full.until, limits::kHorizon));
  return scenario;
}

}  // namespace weft
