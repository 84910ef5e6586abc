#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/spelling.hpp"

namespace weft {
namespace {

constexpr unsigned kMostThreads = 256;

Exit dispatch(int argc, char** argv) {
  CLI::App app(
      "weft simulates an AI network fabric packet by packet, and says how long its jobs take and "
      "why.",
      "weft");
  app.set_version_flag("--version", "weft " WEFT_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Exit codes: 0 done, 1 internal error, 2 bad input, 3 a job did not finish.");
  Arguments arguments;
  Exit (*chosen)(const Arguments&) = nullptr;
  std::vector<std::string> names;
  const auto command = [&](const char* name, const char* help, Exit (*action)(const Arguments&)) {
    names.emplace_back(name);
    return app.add_subcommand(name, help)->callback([&chosen, action] { chosen = action; });
  };

  CLI::App* run = command("run", "Simulate a scenario and print a summary", run_command);
  CLI::App* check = command(
      "check", "Validate a scenario and print it with every default filled in", check_command);
  CLI::App* import =
      command("import", "Print one scenario made from htsim's or ns-3's files", import_command);
  command("reference", "Print every key that a scenario takes", reference_command);
  import->add_option("files", arguments.files, "Each is recognised by its content")
      ->required()
      ->type_name("FILE");
  for (CLI::App* sub : {run, check}) {
    sub->add_option("scenario", arguments.scenario, "A YAML file")->required()->type_name("FILE");
  }
  for (CLI::App* sub : {run, check, import}) {
    sub->add_option("--set", arguments.assignments,
                    "Change a key, like nic.cc=none or jobs.train.size=1GiB")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    sub->add_flag("--json", arguments.json, "Print one JSON document");
  }
  run->add_option("--out", arguments.out,
                  "Write results.json, scenario.yaml, flows.csv and ports.csv here")
      ->type_name("DIR");
  import->add_option("--out", arguments.out, "Also write it here, as scenario.yaml")
      ->type_name("DIR");
  run->add_option("--trace", arguments.traced_job,
                  "Show the journey of each of this job's packets; with --out, as trace.csv")
      ->type_name("JOB");
  run->add_option(
         "--threads", arguments.threads,
         "The results are the same for any number. By default it follows the fabric's size")
      ->check(CLI::Range(1U, kMostThreads));
  for (CLI::App* sub : {run, check}) {
    sub->add_flag("--quiet", arguments.quiet, "Print no warnings, progress or wall-clock time");
  }

  if (argc > 1 && argv[1][0] != '-' && std::ranges::count(names, argv[1]) == 0) {
    refuse({}, "{} is not a command; {}", in_quotes(argv[1]), suggest(argv[1], names));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Exit::done : Exit::bad_input;
  }
  if (chosen != nullptr) return chosen(arguments);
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
      return report("weft: ", "cannot write to standard output", Exit::internal_error);
    }
    return exit;
  } catch (const InputError& error) {
    return report("", error.what(), Exit::bad_input);
  } catch (const std::filesystem::filesystem_error& error) {
    return report("weft: ", error.what(), Exit::bad_input);
  } catch (const std::bad_alloc&) {
    return report("weft: ", "out of memory; use a smaller fabric or fewer flows",
                  Exit::internal_error);
  } catch (const std::exception& error) {
    return report("weft: internal error: ", error.what(), Exit::internal_error);
  }
}

}  // namespace
}  // namespace weft

int main(int argc, char** argv) { return static_cast<int>(weft::guarded_main(argc, argv)); }
