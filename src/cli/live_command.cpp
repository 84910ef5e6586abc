#include "cli/command.hpp"

namespace weft {

void add_live_command(Commands& /*commands*/) {}

}  // namespace weft
