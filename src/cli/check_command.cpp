// `weft check`: validates a scenario, counts its parts, and prints it with every default filled in.
#include "cli/command.hpp"
#include "cli/delivery.hpp"
#include "cli/memory.hpp"
#include "report/html/page.hpp"
#include "report/json.hpp"
#include "report/parts_report.hpp"
#include "report/summary.hpp"
#include "settings/yaml.hpp"
#include "studies/compare/compare.hpp"

namespace weft {
namespace {

std::string check_text(const Scenario& scenario) {
  std::string text = fmt::format("# Valid: {}.\n", fabric_text(scenario.graph));
  if (!scenario.jobs.empty()) {
    const RunEstimate estimate = estimate_run(scenario);
    text +=
        fmt::format("# A run {}{}",
                    scenario.engine == EngineKind::flow ? "on the flow engine takes " : "takes ",
                    estimate_text(estimate));
    if (estimate.memory_bytes_with_out > 1.2 * estimate.memory_bytes) {
      text += fmt::format(", or {:.0f} MB with --out", estimate.memory_bytes_with_out / 1e6);
    }
    text += ".\n";
  }
  const Parts parts = count_parts(scenario);
  const bool is_listed =
      std::ranges::count(parts.lines, PartLine::Basis::list_price, &PartLine::basis) > 0;
  text += fmt::format("# Parts: {}; {}{}, and {}.\n", parts_text(parts), price_text(parts.dollars),
                      is_listed ? " at list prices" : "", power_text(parts.watts));
  return text + to_yaml(scenario.settings);
}

struct CheckCommand : CommonFlags {
  std::filesystem::path path;

  void declare(CLI::App& command) {
    command.add_option("scenario", path, "A YAML file")->required()->type_name("FILE");
    add_set(command);
    add_json(command);
    add_out(command, "Write report.html here, with the parts and their prices");
    add_quiet(command);
  }

  Exit run() const {
    Scenario scenario = ScenarioSource(path, assignments).check();
    check_each_variant(scenario);
    check_memory(scenario);
    Delivery delivery(out, {report::page_file("check", [&] { return parts_document(scenario); })});
    warn(scenario.warnings);
    delivery.hand_over(json ? check_json(scenario) : check_text(scenario));
    return Exit::done;
  }
};

}  // namespace

void add_check_command(Commands& commands) {
  commands.add<CheckCommand>(
      "check", "Validate a scenario, count its parts, and print it with every default");
}

}  // namespace weft
