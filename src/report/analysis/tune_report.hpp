#pragma once

#include <string>

#include "analysis/tune/tune.hpp"
#include "report/html/page.hpp"

namespace weft {

std::string tune_text(const Tuning& tuning);
html::Page tune_page(const Tuning& tuning);
std::string tune_json(const Tuning& tuning);

}  // namespace weft
