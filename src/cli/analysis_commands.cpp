#include "cli/command.hpp"

namespace weft {

void add_analysis_commands(Commands& /*commands*/) {}

}  // namespace weft
