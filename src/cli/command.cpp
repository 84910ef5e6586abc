#include "cli/command.hpp"

namespace weft {

void CommonFlags::add_set(CLI::App& command) {
  command
      .add_option("--set", assignments, "Change a key, like nic.cc=none or jobs.train.size=1GiB")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void CommonFlags::add_out(CLI::App& command, const std::string& help) {
  command.add_option("--out", out, help)->type_name("DIR");
}

void CommonFlags::add_threads(CLI::App& command, const std::string& help) {
  constexpr unsigned kMostThreads = 256;
  command.add_option("--threads", threads, help)->check(CLI::Range(1U, kMostThreads));
}

void CommonFlags::add_json(CLI::App& command) {
  command.add_flag("--json", json, "Print one JSON document");
}

void CommonFlags::add_quiet(CLI::App& command) {
  command.add_flag("--quiet", quiet, "Print no warnings, progress or wall-clock time");
}

void CommonFlags::warn(const Scenario& scenario) const {
  if (quiet) return;
  for (const std::string& warning : scenario.warnings) fmt::print(stderr, "warning: {}\n", warning);
}

}  // namespace weft
