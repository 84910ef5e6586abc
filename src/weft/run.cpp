#include "weft/run.hpp"

#include <sstream>

#include "formats/scenario_file.hpp"
#include "report/html/pages.hpp"
#include "report/json.hpp"
#include "simulation/simulation.hpp"

namespace weft {

RunReply run(const RunRequest& request) {
  const Scenario scenario = load_scenario(request.scenario, request.set);
  const Results results =
      simulate(scenario, {.threads = request.threads, .telemetry = request.report});
  std::ostringstream page;
  if (request.report) write_run_page(page, scenario, results, diagnose(results.telemetry.value()));
  return {.completed = results.completed && results.corrupt == 0_B,
          .json = results_json(scenario, results, true),
          .report = std::move(page).str(),
          .warnings = scenario.warnings};
}

}  // namespace weft
