// Takes out of saved text what a terminal would not have left on its screen.
#pragma once

#include <string>

namespace weft {

/// Without colours, window titles, pagers' prompts, erased letters and carriage returns. Each line
/// keeps its number.
std::string as_displayed(std::string text);

}  // namespace weft
