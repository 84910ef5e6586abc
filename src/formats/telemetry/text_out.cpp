#include "formats/telemetry/text_out.hpp"

#include <fmt/core.h>

namespace weft {

std::string decimal_text(std::int64_t count, std::size_t places) {
  std::string text = fmt::format("{:0{}}", count, places + 1);
  text.insert(text.size() - places, 1, '.');
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

}  // namespace weft
