// What every command shares: its flags, its exit codes and its place in the program.
#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cli/streams.hpp"
#include "io/files.hpp"

namespace weft {

enum class Exit { done = 0, failed = 1, bad_input = 2, unfinished = 3 };

/// Refuses what a shell variable that is not set leaves: nothing, or the next flag.
CLI::Validator has_value();
/// For `transform`. It reads a number as scenarios do, where CLI11 would take 010 for 8.
CLI::Validator whole_number(std::int64_t least, std::int64_t most);

/// The flags that mean the same in every command that takes them.
struct CommonFlags {
  std::vector<std::string> assignments;
  std::filesystem::path out;
  unsigned threads = 0;
  bool json = false;
  bool quiet = false;

  void add_set(CLI::App& command);
  void add_out(CLI::App& command, const std::string& help);
  void add_threads(CLI::App& command, const std::string& help);
  void add_json(CLI::App& command);
  void add_quiet(CLI::App& command);

  void warn(const std::vector<std::string>& warnings) const;
};

/// The program's commands, and the one that the user chose.
class Commands {
 public:
  explicit Commands(CLI::App& app) : app_(app) {}

  /// A Command holds its arguments. It has `void declare(CLI::App&)` and `Exit run() const`.
  template <class Command>
  void add(const std::string& name, const std::string& help) {
    const auto command = std::make_shared<Command>();
    CLI::App& flags = *app_.add_subcommand(name, help);
    command->declare(flags);
    flags.callback([this, command] { chosen_ = [command] { return command->run(); }; });
  }

  /// Empty if the command line named none.
  const std::function<Exit()>& chosen() const { return chosen_; }

 private:
  CLI::App& app_;
  std::function<Exit()> chosen_;
};

void add_run_command(Commands& commands);
void add_check_command(Commands& commands);
void add_compare_command(Commands& commands);
void add_planning_commands(Commands& commands);
void add_lab_command(Commands& commands);
void add_tune_command(Commands& commands);
void add_telemetry_commands(Commands& commands);
void add_import_command(Commands& commands);
void add_replay_command(Commands& commands);
void add_live_command(Commands& commands);
void add_reference_commands(Commands& commands);

}  // namespace weft
