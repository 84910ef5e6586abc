// Errors in the user's input, with their place, and checks for weft's own faults.
#pragma once

#include <fmt/format.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

namespace weft {

/// A place in the user's input.
class Where {
 public:
  Where() = default;
  explicit Where(std::string file) : file_(std::make_shared<const std::string>(std::move(file))) {}

  Where at_line(int line) const;
  bool known() const { return file_ != nullptr; }
  bool has_line() const { return line_ > 0; }
  /// `FILE:LINE`, or as much of it as is known.
  std::string text() const;

 private:
  std::shared_ptr<const std::string> file_;
  int line_ = 0;
};

/// The user's mistake. It reads `FILE:LINE: what is wrong; what would be right`.
class InputError : public std::runtime_error {
 public:
  InputError(const Where& where, const std::string& message);
};

template <class... Args>
[[noreturn]] void refuse(const Where& where, fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(where, fmt::format(message, std::forward<Args>(args)...));
}

/// Reports a fault in weft itself.
[[noreturn]] void fail_check(const char* file, int line, const std::string& message);

}  // namespace weft

/// Checks an invariant, in release builds too.
#define WEFT_CHECK(condition, ...) \
  ((condition) ? void() : ::weft::fail_check(__FILE__, __LINE__, ::fmt::format(__VA_ARGS__)))
