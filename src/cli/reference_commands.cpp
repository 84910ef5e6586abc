#include "cli/command.hpp"
#include "report/reference.hpp"
#include "scenario/schema.hpp"

namespace weft {
namespace {

struct ReferenceCommand {
  void declare(CLI::App& /*command*/) {}

  Exit run() const {
    fmt::print("{}", reference_page(scenario_schema(builtin_catalog())));
    return Exit::done;
  }
};

}  // namespace

void add_reference_commands(Commands& commands) {
  commands.add<ReferenceCommand>("reference", "Print every key that a scenario takes");
}

}  // namespace weft
