#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "cli/command.hpp"
#include "core/error.hpp"
#include "core/spelling.hpp"

namespace weft {
namespace {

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
  add_analysis_commands(commands);
  add_telemetry_commands(commands);
  add_import_commands(commands);
  add_live_command(commands);
  add_reference_commands(commands);

  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (argc > 1 && argv[1][0] != '-' && std::ranges::count(names, argv[1]) == 0) {
    refuse({}, "{} is not a command; {}", in_quotes(argv[1]), suggest(argv[1], names));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Exit::done : Exit::bad_input;
  }
  if (commands.chosen()) return commands.chosen()();
  fmt::print(stderr, "{}", app.help());
  return Exit::bad_input;
}

Exit report(const char* prefix, const char* message, Exit exit) {
  std::fprintf(stderr, "%s%s\n", prefix, message);
  return exit;
}

Exit guarded_main(int argc, char** argv) noexcept {
  try {
    const Exit exit = dispatch(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      return report("weft: ", "cannot write to standard output", Exit::failed);
    }
    return exit;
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

int main(int argc, char** argv) { return static_cast<int>(weft::guarded_main(argc, argv)); }
