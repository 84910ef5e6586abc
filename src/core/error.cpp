#include "core/error.hpp"

namespace weft {

Where Where::at_line(int line) const {
  Where moved = *this;
  moved.line_ = line;
  return moved;
}

std::string Where::text() const {
  if (!known()) return "weft";
  return has_line() ? fmt::format("{}:{}", *file_, line_) : *file_;
}

InputError::InputError(const Where& where, const std::string& message)
    : std::runtime_error(where.text() + ": " + message) {}

void fail_check(const char* file, int line, const std::string& message) {
  throw std::logic_error(fmt::format("{} ({}:{})", message, file, line));
}

}  // namespace weft
