#include "io/words.hpp"

#include <algorithm>

#include "core/spelling.hpp"

namespace weft {
namespace {

bool is_white_space(char letter) { return letter == ' ' || letter == '\t' || letter == '\n'; }

/// Takes the text up to the next white space.
std::string_view take_word(std::string_view& text) {
  const std::string_view word(text.begin(), std::ranges::find_if(text, is_white_space));
  text.remove_prefix(word.size());
  return word;
}

}  // namespace

Words::Words(const SourceFile& file, Comments comments)
    : source_(file.where()), comments_(comments), rest_(file.text) {
  look_ahead();
}

void Words::look_ahead() {
  while (!rest_.empty()) {
    const bool is_comment = rest_[0] == '#' && comments_ == Comments::skipped;
    if (!is_comment && !is_white_space(rest_[0])) break;
    if (rest_[0] == '\n') ++next_line_;
    rest_.remove_prefix(is_comment ? std::min(rest_.find('\n'), rest_.size()) : 1);
  }
  next_ = take_word(rest_);
}

std::string_view Words::take(std::string_view what) {
  if (at_end()) refuse(where(), "the file ends before {}; is it cut short?", what);
  line_ = next_line_;
  const std::string_view word = next_;
  look_ahead();
  return word;
}

std::string_view Words::take_on_line(std::string_view what) {
  if (!line_goes_on()) refuse(where(), "the line ends before {}; add it", what);
  return take(what);
}

void Words::skip_line() {
  while (line_goes_on()) take("");
}

void Words::skip_title() {
  while (!at_end() && !is_bare_number(next_)) {
    take("");
    skip_line();
  }
}

void Words::end_line() {
  if (line_goes_on()) {
    refuse(where(), "{} is one word too many on this line; remove it", in_quotes(next_));
  }
}

std::int64_t Words::integer(std::string_view word, std::string_view what, std::int64_t least,
                            std::int64_t most) const {
  const std::int64_t value = parsed(word, what, parse_integer);
  if (value < least || value > most) {
    refuse(where(), "{} is {}; it must be {} to {}", what, value, least, most);
  }
  return value;
}

std::vector<std::string> words_of(std::string_view line) {
  std::vector<std::string> words;
  while (!line.empty()) {
    if (is_white_space(line[0])) {
      line.remove_prefix(1);
    } else {
      words.emplace_back(take_word(line));
    }
  }
  return words;
}

bool is_digits(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
}

Time parse_offset(std::string_view word, std::string_view unit) {
  const Time time =
      parse_time(is_bare_number(word) ? fmt::format("{}{}", word, unit) : std::string(word));
  if (time < Time{} || time > limits::kDuration) {
    throw BadText(in_quotes(word) + " is out of range; it must be 0 to a day");
  }
  return time;
}

}  // namespace weft
