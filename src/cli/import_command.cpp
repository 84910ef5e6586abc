// `weft import`.
#include "cli/command.hpp"
#include "cli/delivery.hpp"
#include "import/import.hpp"
#include "report/json.hpp"
#include "scenario/scenario_file.hpp"

namespace weft {
namespace {

struct ImportCommand : CommonFlags {
  std::vector<std::filesystem::path> paths;

  void declare(CLI::App& command) {
    command.add_option("files", paths, "Each is recognised by its content")
        ->required()
        ->type_name("FILE");
    add_set(command);
    add_json(command);
    add_out(command, "Also write it here, as scenario.yaml");
    add_quiet(command);
  }

  Exit run() const {
    const ImportedScenario imported = import_files(paths, assignments);
    const std::string& text = imported.text;
    Delivery delivery(out, {{.name = "scenario.yaml",
                             .signature = "# Imported from ",
                             .write = [&text](std::ostream& file) { file << text; },
                             .editable = true}});
    warn(imported.warnings);
    delivery.hand_over(json ? scenario_json(ScenarioSource(text, {}, {}).check().settings) : text);
    return Exit::done;
  }
};

}  // namespace

void add_import_command(Commands& commands) {
  commands.add<ImportCommand>("import", "Print one scenario made from other tools' files");
}

}  // namespace weft
