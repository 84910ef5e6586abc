// Turns a file's bytes into lines of text. Every reader of text starts here.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/limits.hpp"

namespace weft {

/// UTF-8 text without its byte order mark, and with every line ending in a line feed alone.
/// Any other encoding is refused. `named_at` is where the user asked for the file.
std::string read_text(const std::filesystem::path& path, const Where& named_at,
                      Bytes limit = limits::kFileSize);

/// The text of a file that another program wrote, and that may have been copied from a terminal or
/// a web page.
struct SourceFile {
  /// They are kept in weft's own files, where they are part of a name or group a number's digits.
  enum class NoBreakSpaces { replaced, kept };

  std::filesystem::path path;
  std::string text;
  /// If the text is only a part of its file, the number that each of its lines has there.
  std::vector<int> line_numbers = {};

  /// As `read_text` gives it, and without a terminal's colours and pagers. Refuses an empty file.
  static SourceFile read(const std::filesystem::path& path, const Where& named_at,
                         NoBreakSpaces spaces = NoBreakSpaces::replaced);

  Where where() const;
  /// The line that holds this byte of the text.
  Where where(std::size_t offset) const;
  /// Without its folder, for comments.
  std::string name() const { return path.filename().string(); }
  bool contains(std::string_view part) const { return text.find(part) != std::string::npos; }

  /// Calls `visit` with each line and its number, and refuses at that line if it throws BadText.
  /// After a final line feed comes an empty line.
  void for_each_line(const std::function<void(std::string_view, int)>& visit) const;
  bool any_line(const std::function<bool(std::string_view)>& matches) const;
  /// The text from `offset` on, with blank lines above it so that each line keeps its number.
  std::string text_from(std::size_t offset) const;
  /// The number in the file of the text's line `index`, which counts from 0.
  int line_number(std::size_t index) const;
};

}  // namespace weft
