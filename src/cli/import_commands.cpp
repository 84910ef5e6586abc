#include "cli/command.hpp"
#include "cli/replay_command.hpp"
#include "formats/import.hpp"
#include "formats/scenario_file.hpp"
#include "report/json.hpp"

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
    if (!out.empty()) {
      const std::vector<OutputFile> files = {
          {"scenario.yaml", "# Imported from ", [&text](std::ostream& file) { file << text; }}};
      check_output_folder(out, files);
      write_output_folder(out, files);
    }
    for (const std::string& warning : imported.warnings) {
      if (!quiet) fmt::print(stderr, "warning: {}\n", warning);
    }
    fmt::print("{}", json ? scenario_json(load_scenario_text(text, {}, {}).settings) : text);
    return Exit::done;
  }
};

}  // namespace

void add_import_commands(Commands& commands) {
  commands.add<ImportCommand>("import", "Print one scenario made from other tools' files");
  add_replay_command(commands);
}

}  // namespace weft
