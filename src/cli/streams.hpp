// Writes answers to stdout, and messages to stderr.
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string_view>
#include <system_error>

namespace weft {

inline bool has_terminal() { return isatty(STDERR_FILENO) != 0; }

/// To stderr. Unlike fmt::print it does not throw, so a closed terminal cannot cost the results.
template <class... Args>
void say(fmt::format_string<Args...> message, Args&&... args) {
  std::fputs(fmt::format(message, std::forward<Args>(args)...).c_str(), stderr);
}

struct OutputLost : std::system_error {
  OutputLost() : system_error(errno, std::generic_category(), "cannot write to standard output") {}
};

/// To stdout. Throws if this, or anything printed before it, was lost.
inline void print_answer(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw OutputLost();
}

}  // namespace weft
