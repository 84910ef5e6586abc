#include "io/terminal.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace weft {
namespace {

constexpr std::array<std::string_view, 5> kPagerPrompts = {"<--- More --->", "---- More ----",
                                                           "--More--", "-- More --", "(END)"};

/// The length of the escape sequence that `text` starts with.
std::size_t escape_length(std::string_view text) {
  std::size_t last = 1;
  if (text.starts_with("\033[")) last = text.find_first_not_of("0123456789;?", 2);
  if (text.starts_with("\033(")) last = 2;
  if (text.starts_with("\033]")) {
    last = std::min(text.find('\a'), std::min(text.find("\033\\"), text.size()) + 1);
  }
  return std::min(last, text.size() - 1) + 1;
}

std::string without_codes(std::string_view line) {
  std::string plain;
  while (!line.empty()) {
    if (line[0] == '\b' && !plain.empty()) plain.pop_back();
    if (line[0] != '\033' && line[0] != '\b' && line[0] != '\a') plain += line[0];
    line.remove_prefix(line[0] == '\033' ? escape_length(line) : 1);
  }
  return plain;
}

/// A pager wipes its prompt by a carriage return. A copy from the screen has only the spaces.
void drop_pager_prompt(std::string& line) {
  const std::size_t start = std::min(line.find_first_not_of(" \r"), line.size());
  for (const std::string_view prompt : kPagerPrompts) {
    if (line.compare(start, prompt.size(), prompt) != 0) continue;
    line.erase(0, start + prompt.size());
    if (line.starts_with('(') && line.find("%)") < 5) line.erase(0, line.find("%)") + 2);
    const std::size_t wiped = line.rfind('\r', line.find_first_not_of(" \r"));
    line.erase(0, wiped != std::string::npos
                      ? wiped
                      : std::min(line.find_first_not_of(' '), prompt.size()));
    return;
  }
}

}  // namespace

std::string as_displayed(std::string text) {
  const auto holds = [&text](std::string_view part) {
    return text.find(part) != std::string::npos;
  };
  if (holds("\033") || holds("\b") || std::ranges::any_of(kPagerPrompts, holds)) {
    std::string shown;
    for (std::size_t start = 0; start < text.size();) {
      const std::size_t end = std::min(text.find('\n', start), text.size());
      std::string line = without_codes(std::string_view(text).substr(start, end - start));
      drop_pager_prompt(line);
      shown.append(line).append(end < text.size() ? "\n" : "");
      start = end + 1;
    }
    text = std::move(shown);
  }
  std::erase(text, '\r');
  return text;
}

}  // namespace weft
