#include "weft/run.hpp"

#include <sstream>

#include "report/html/page.hpp"
#include "report/json.hpp"
#include "report/run_report.hpp"
#include "runtime/straggler.hpp"
#include "scenario/scenario_file.hpp"
#include "simulation/simulation.hpp"

namespace weft {

RunReply run(const RunRequest& request) {
  const Scenario scenario = ScenarioSource(request.scenario, request.set).load();
  const RunOptions options{.threads = request.threads, .telemetry = request.report};
  Results results = simulate(scenario, options);
  measure_stragglers(scenario, results, options, simulate);
  std::ostringstream page;
  if (request.report) {
    write_page(page, report::run_document(scenario, results, diagnose(results.telemetry.value())));
  }
  return {.completed = results.completed && results.corrupt == 0_B,
          .json = results_json(scenario, results, true),
          .report = std::move(page).str(),
          .warnings = scenario.warnings};
}

}  // namespace weft
