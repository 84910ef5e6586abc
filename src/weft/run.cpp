#include "weft/run.hpp"

#include <sstream>
#include <utility>

#include "formats/scenario_file.hpp"
#include "report/html/pages.hpp"
#include "report/json.hpp"
#include "simulation/simulation.hpp"
#include "simulation/straggler.hpp"

namespace weft {

RunReply run(const RunRequest& request) {
  Scenario scenario = load_scenario(request.scenario, request.set);
  Results results = simulate(scenario, {.threads = request.threads, .telemetry = request.report});
  measure_stragglers(scenario, results, nullptr, [&](Time end) {
    std::vector<Fault> faults = std::exchange(scenario.faults, {});
    const Time until = std::exchange(scenario.until, end);
    Results healthy = simulate(scenario, {.threads = request.threads});
    scenario.faults = std::move(faults);
    scenario.until = until;
    return healthy;
  });
  std::ostringstream page;
  if (request.report) write_run_page(page, scenario, results, diagnose(results.telemetry.value()));
  return {.completed = results.completed && results.corrupt == 0_B,
          .json = results_json(scenario, results, true),
          .report = std::move(page).str(),
          .warnings = scenario.warnings};
}

}  // namespace weft
