// Reads text word by word, for formats whose fields have white space between them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/source_file.hpp"
#include "settings/quantity_text.hpp"

namespace weft {

/// Reads a file word by word, and knows the line of the word that it read last.
class Words {
 public:
  enum class Comments { skipped, kept };

  explicit Words(const SourceFile& file, Comments comments = Comments::skipped);

  bool at_end() const { return next_.empty(); }
  /// Whether the next word is on the line of the last.
  bool line_goes_on() const { return !at_end() && next_line_ == line_; }
  std::string_view peek() const { return next_; }
  Where where() const { return source_.at_line(line_); }

  /// `what` names the word in messages.
  std::string_view take(std::string_view what);
  /// The same, for formats in which a record keeps to its line.
  std::string_view take_on_line(std::string_view what);
  void skip_line();
  /// Goes on to the first line that starts with a number.
  void skip_title();
  void end_line();

  /// `parse` may throw BadText.
  template <class Parse>
  auto parsed(std::string_view word, std::string_view what, Parse parse) const {
    try {
      return parse(word);
    } catch (const BadText& problem) {
      refuse(where(), "{}: {}", what, problem.what());
    }
  }
  std::int64_t integer(std::string_view word, std::string_view what, std::int64_t least,
                       std::int64_t most) const;
  std::int64_t take_integer(std::string_view what, std::int64_t least, std::int64_t most) {
    return integer(take(what), what, least, most);
  }

 private:
  void look_ahead();

  Where source_;
  Comments comments_;
  std::string_view rest_;
  std::string_view next_;
  int line_ = 1;
  int next_line_ = 1;
};

/// The words of one line, which white space parts.
std::vector<std::string> words_of(std::string_view line);
bool is_digits(std::string_view word);

/// A time that a file gives as a bare number of `unit`.
Time parse_offset(std::string_view word, std::string_view unit);

}  // namespace weft
