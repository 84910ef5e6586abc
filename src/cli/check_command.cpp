#include "analysis/compare.hpp"
#include "cli/command.hpp"
#include "formats/scenario_file.hpp"
#include "report/json.hpp"
#include "report/summary.hpp"
#include "scenario/yaml.hpp"

namespace weft {
namespace {

struct CheckCommand : CommonFlags {
  std::filesystem::path path;

  void declare(CLI::App& command) {
    command.add_option("scenario", path, "A YAML file")->required()->type_name("FILE");
    add_set(command);
    add_json(command);
    add_quiet(command);
  }

  Exit run() const {
    const Scenario scenario = load_scenario(path, assignments);
    check_each_variant(
        [this](std::vector<std::string> changes) {
          changes.insert(changes.begin(), assignments.begin(), assignments.end());
          return load_scenario(path, changes);
        },
        scenario);
    warn(scenario);
    if (json) {
      fmt::print("{}", check_json(scenario));
    } else {
      fmt::print("# Valid: {}.\n", fabric_text(scenario.graph));
      if (!scenario.jobs.empty()) {
        fmt::print("# A run takes {}.\n", estimate_text(estimate_run(scenario)));
      }
      fmt::print("{}", to_yaml(scenario.settings));
    }
    return Exit::done;
  }
};

}  // namespace

void add_check_command(Commands& commands) {
  commands.add<CheckCommand>("check",
                             "Validate a scenario and print it with every default filled in");
}

}  // namespace weft
