#pragma once

#include "cli/command.hpp"

namespace weft {

void add_replay_command(Commands& commands);

}  // namespace weft
