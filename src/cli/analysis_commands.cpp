#include "cli/batch_command.hpp"

namespace weft {

void add_analysis_commands(Commands& commands) {
  add_compare_command(commands);
  add_lab_command(commands);
  add_tune_command(commands);
}

}  // namespace weft
