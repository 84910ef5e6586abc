#include "cli/command.hpp"

namespace weft {

void add_telemetry_commands(Commands& /*commands*/) {}

}  // namespace weft
