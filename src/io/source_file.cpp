#include "io/source_file.hpp"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cerrno>
#include <fstream>

#include "core/spelling.hpp"
#include "io/terminal.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

int line_feeds_in(std::string_view text) {
  return static_cast<int>(std::ranges::count(text, '\n'));
}

std::string read_utf8(const fs::path& path, const Where& named_at, Bytes limit) {
  const std::string name = printable(path.string());
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    refuse(named_at, "cannot read {}: {}; check the path", name,
           std::generic_category().message(errno));
  }
  if (fs::is_directory(path)) refuse(named_at, "{} is a folder; name a file", name);
  const auto check_size = [&](std::uintmax_t size) {
    if (std::cmp_greater(size, limit.count())) {
      refuse(named_at, "{} is past the limit of {}; use a smaller file", name, to_text(limit));
    }
  };
  if (fs::is_regular_file(path)) check_size(fs::file_size(path));
  std::string text;
  for (std::array<char, 1 << 16> block{}; file.read(block.data(), block.size()).gcount() > 0;) {
    const std::string_view part(block.data(), static_cast<std::size_t>(file.gcount()));
    if (part.find('\0') != std::string_view::npos) {
      refuse(Where(name).at_line(1), "this is not UTF-8 text; save it as UTF-8");
    }
    text += part;
    check_size(text.size());
  }
  if (const auto bad = utf8::find_invalid(text.begin(), text.end()); bad != text.end()) {
    refuse(Where(name).at_line(1 + line_feeds_in({text.begin(), bad})),
           "this is not UTF-8 text, as it has the byte 0x{:02x} here; save it as UTF-8",
           static_cast<unsigned char>(*bad));
  }
  boost::algorithm::erase_all(text, "\ufeff");
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

}  // namespace

std::string read_text(const fs::path& path, const Where& named_at, Bytes limit) {
  std::string text = read_utf8(path, named_at, limit);
  std::erase(text, '\r');
  return text;
}

SourceFile SourceFile::read(const fs::path& path, const Where& named_at, NoBreakSpaces spaces) {
  SourceFile file{path, as_displayed(read_utf8(path, named_at, limits::kFileSize))};
  if (trimmed(file.text).empty()) {
    refuse(file.where().at_line(1), "the file is empty; was it saved or copied whole?");
  }
  if (spaces == NoBreakSpaces::replaced) boost::algorithm::replace_all(file.text, "\u00a0", " ");
  return file;
}

Where SourceFile::where() const { return Where(printable(path.string())); }

Where SourceFile::where(std::size_t offset) const {
  const int above = line_feeds_in(std::string_view(text).substr(0, offset));
  return where().at_line(line_number(static_cast<std::size_t>(above)));
}

int SourceFile::line_number(std::size_t index) const {
  if (line_numbers.empty()) return static_cast<int>(index) + 1;
  return line_numbers[std::min(index, line_numbers.size() - 1)];
}

void SourceFile::for_each_line(const std::function<void(std::string_view, int)>& visit) const {
  int number = 0;
  try {
    for (std::size_t start = 0, index = 0; start <= text.size(); ++index) {
      const std::size_t end = std::min(text.find('\n', start), text.size());
      number = line_number(index);
      visit(std::string_view(text).substr(start, end - start), number);
      start = end + 1;
    }
  } catch (const BadText& problem) {
    refuse(where().at_line(number), "{}", problem.what());
  }
}

bool SourceFile::any_line(const std::function<bool(std::string_view)>& matches) const {
  bool found = false;
  for_each_line([&](std::string_view line, int /*number*/) { found = found || matches(line); });
  return found;
}

std::string SourceFile::text_from(std::size_t offset) const {
  const int above = line_feeds_in(std::string_view(text).substr(0, offset));
  return std::string(static_cast<std::size_t>(above), '\n').append(text, offset);
}

}  // namespace weft
