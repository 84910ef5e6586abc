#pragma once

#include <string>

namespace weft {

/// Users' text as a cell. A leading quote keeps a spreadsheet from running it as a formula.
std::string cell(std::string text);

}  // namespace weft
