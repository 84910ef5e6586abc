// `weft reference`, `weft schema` and `weft completion`.
#include "cli/command.hpp"
#include "cli/completion.hpp"
#include "core/spelling.hpp"
#include "scenario/plugins.hpp"
#include "scenario/schema.hpp"

namespace weft {
namespace {

struct ReferenceCommand {
  void declare(CLI::App& /*command*/) {}

  Exit run() const {
    print_answer(reference_page(scenario_schema(builtin_catalog())));
    return Exit::done;
  }
};

struct SchemaCommand {
  std::vector<std::filesystem::path> plugins;

  void declare(CLI::App& command) {
    command.add_option("--plugin", plugins, "Include the algorithms of this shared library")
        ->type_name("FILE");
  }

  Exit run() const {
    Catalog catalog = builtin_catalog();
    for (const std::filesystem::path& path : plugins) {
      const Where where("--plugin " + printable(path.string()));
      load_plugin(Value((std::filesystem::current_path() / path).string(), where), catalog);
    }
    print_answer(json_schema(scenario_schema(catalog)));
    return Exit::done;
  }
};

struct CompletionCommand {
  std::string shell;
  const CLI::App* program = nullptr;

  void declare(CLI::App& command) {
    program = command.get_parent();
    command.add_option("shell", shell, "In ~/.bashrc, write: source <(weft completion bash)")
        ->required()
        ->type_name("SHELL")
        ->check(CLI::IsMember({"bash", "zsh", "fish"}));
  }

  Exit run() const {
    const Vocabulary vocabulary(*program);
    if (shell == "bash") print_answer(bash_completion(vocabulary));
    if (shell == "zsh") print_answer(zsh_completion(vocabulary));
    if (shell == "fish") print_answer(fish_completion(vocabulary));
    return Exit::done;
  }
};

}  // namespace

void add_reference_commands(Commands& commands) {
  commands.add<ReferenceCommand>("reference", "Print every key that a scenario takes");
  commands.add<SchemaCommand>("schema", "Print a JSON Schema of scenarios, for editors");
  commands.add<CompletionCommand>("completion", "Print a completion script for bash, zsh or fish");
}

}  // namespace weft
