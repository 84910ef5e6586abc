// Lists the commands, flags and scenario keys that a shell can complete.
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cli/completion.hpp"
#include "scenario/schema.hpp"
#include "settings/resolve.hpp"
#include "studies/lab/lab.hpp"

namespace weft {
namespace {

/// The placeholder in the help says what an argument takes. A set of words shows as `:{a,b}`.
Vocabulary::Argument argument_of(const CLI::Option& option) {
  using enum Vocabulary::Takes;
  Vocabulary::Argument argument{option.get_lnames().empty() ? "" : option.get_lnames().front(),
                                option.get_description()};
  if (option.get_items_expected_max() == 0) return argument;
  const std::string shown = option.get_type_name();
  const std::string type = shown.substr(0, shown.find(':'));
  const std::size_t brace = shown.find('{');
  if (brace != std::string::npos) {
    argument.words = shown.substr(brace + 1, shown.find('}') - brace - 1);
    std::ranges::replace(argument.words, ',', ' ');
  } else if (type == "TEST") {
    argument.words = fmt::to_string(fmt::join(lab_test_names(), " "));
  }
  argument.takes = argument.words.empty() ? anything : word;
  if (type == "FILE" || type == "PATH" || type == "SCENARIO") argument.takes = file;
  if (type == "DIR") argument.takes = folder;
  if (type.starts_with("KEY=")) argument.takes = setting;
  return argument;
}

Vocabulary::Command command_of(const CLI::App& app) {
  Vocabulary::Command command{app.get_name(), app.get_description(), {}};
  for (const CLI::Option* option : app.get_options()) {
    if (!option->get_group().empty()) command.arguments.push_back(argument_of(*option));
  }
  return command;
}

/// Paths through lists and tables hold the user's own names, and are left out.
void add_settings(const Params& params, const std::string& path, std::set<std::string>& keys,
                  std::set<std::string>& settings) {
  for (const Param& param : params) {
    const std::string here = child_path(path, param.key);
    if (param.type != Param::Type::group) keys.insert(here + '=');
    if (param.type == Param::Type::list || param.type == Param::Type::table) continue;
    if (param.type == Param::Type::boolean) settings.insert({here + "=true", here + "=false"});
    for (const std::string& word : param.words) settings.insert(fmt::format("{}={}", here, word));
    add_settings(param.fields, here, keys, settings);
    for (const Kind& kind : param.kinds) {
      settings.insert(fmt::format("{}={}", here, kind.name));
      add_settings(kind.params, here, keys, settings);
    }
  }
}

}  // namespace

Vocabulary::Vocabulary(const CLI::App& app) : program(command_of(app)) {
  for (const CLI::App* command : app.get_subcommands({})) {
    if (!command->get_group().empty()) commands.push_back(command_of(*command));
  }
  std::set<std::string> all_keys;
  std::set<std::string> all_settings;
  add_settings(scenario_schema(builtin_catalog()).fields, "", all_keys, all_settings);
  keys = fmt::to_string(fmt::join(all_keys, " "));
  settings = fmt::to_string(fmt::join(all_settings, " "));
}

}  // namespace weft
