// Parses the command line, runs one command, and turns what it throws into an exit code.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>

#include "cli/command.hpp"
#include "cli/interruption.hpp"
#include "core/error.hpp"
#include "core/spelling.hpp"

namespace weft {
namespace {

void check_command_name(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (std::ranges::count(names, word) > 0) return;
  std::string remedy = suggest(word, names);
  if (word == "help") remedy = "write weft --help, or weft COMMAND --help";
  if (word.find('.') != std::string::npos) {
    remedy = "to simulate it, write weft run " + printable(word);
  }
  refuse({}, "{} is not a command; {}", in_quotes(word), remedy);
}

[[noreturn]] void refuse_extra(const CLI::App& command, const std::string& word) {
  if (command.get_parent() == nullptr) {
    refuse({}, "{} needs a command before it; weft --help lists them", in_quotes(word));
  }
  const Where where("weft " + command.get_name());
  std::vector<std::string> flags;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  const bool takes_set = std::ranges::count(flags, "--set") > 0;
  if (word.starts_with('-')) {
    const std::string flag = word.substr(0, word.find('='));
    const bool is_key =
        takes_set && (flag == "--seed" || flag == "--platform" || flag == "--until");
    refuse(where, "there is no flag {}; {}", in_quotes(flag),
           is_key ? fmt::format("write --set {}=VALUE", flag.substr(2)) : suggest(flag, flags));
  }
  refuse(where, "{} is one argument too many; {}", in_quotes(word),
         takes_set && word.find('=') != std::string::npos ? "put --set before each KEY=VALUE"
                                                          : "--help shows what it takes");
}

Exit dispatch(int argc, char** argv) {
  CLI::App app(
      "weft simulates an AI network fabric packet by packet, and says how long its jobs take and "
      "why.",
      "weft");
  app.set_version_flag("--version", "weft " WEFT_VERSION);
  app.require_subcommand(0, 1);
  app.footer(
      "Exit codes: 0 done, 1 a lab test failed or an internal error, 2 bad input, 3 a job did not "
      "finish.");
  Commands commands(app);
  add_run_command(commands);
  add_check_command(commands);
  add_compare_command(commands);
  add_planning_commands(commands);
  add_lab_command(commands);
  add_tune_command(commands);
  add_telemetry_commands(commands);
  add_import_command(commands);
  add_replay_command(commands);
  add_live_command(commands);
  add_reference_commands(commands);

  if (argc > 1 && argv[1][0] != '-') check_command_name(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ExtrasError&) {
    refuse_extra(app.get_subcommands().empty() ? app : *app.get_subcommands()[0],
                 app.remaining(true).at(0));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Exit::done : Exit::bad_input;
  }
  if (commands.chosen()) return commands.chosen()();
  say("{}", app.help());
  return Exit::bad_input;
}

Exit report(const char* prefix, const char* message, Exit exit) {
  std::fprintf(stderr, "%s%s\n", prefix, message);
  return exit;
}

Exit guarded_main(int argc, char** argv) noexcept {
  std::signal(SIGXFSZ, SIG_IGN);  // so that the write fails, as on a full disk
  try {
    const Exit exit = dispatch(argc, argv);
    print_answer("");  // for what went through std::cout
    return exit;
  } catch (const OutputLost& error) {
    return report("weft: ", error.what(), Exit::failed);
  } catch (const InputError& error) {
    return report("", error.what(), Exit::bad_input);
  } catch (const std::filesystem::filesystem_error& error) {
    return report("weft: ", error.what(), Exit::bad_input);
  } catch (const std::bad_alloc&) {
    return report("weft: ", "out of memory; use a smaller fabric or fewer flows", Exit::failed);
  } catch (const std::exception& error) {
    return report("weft: internal error: ", error.what(), Exit::failed);
  }
}

}  // namespace
}  // namespace weft

int main(int argc, char** argv) {
  const weft::Exit exit = weft::guarded_main(argc, argv);
  weft::pass_on_ctrl_c();
  return static_cast<int>(exit);
}
