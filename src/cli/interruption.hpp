// Turns Ctrl-C, SIGTERM and a hang-up into a request to stop and save.
#pragma once

namespace weft {

/// From here on, Ctrl-C, SIGTERM and a hang-up only ask the command to stop and save. The same
/// signal again ends the program at once.
void catch_interruptions();

bool was_interrupted();

/// Once all is saved, dies of a Ctrl-C that was typed. The shell has had it too, but ends its loop
/// or script only if the program did.
void pass_on_ctrl_c();

}  // namespace weft
