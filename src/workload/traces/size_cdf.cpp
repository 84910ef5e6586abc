#include "workload/traces/size_cdf.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "core/limits.hpp"
#include "core/spelling.hpp"

namespace weft {

namespace {

/// A comma parts columns only where nothing else does. Any that stays is refused with its number.
SourceFile with_spaces_between_columns(const SourceFile& file) {
  SourceFile spaced{file.path, {}};
  file.for_each_line([&spaced](std::string_view written, int /*number*/) {
    std::string line(written);
    std::erase(line, '"');
    line = trimmed(line.substr(0, line.find('#')));
    boost::algorithm::replace_all(line, ", ", ",");
    const char separator = line.find_first_of("; \t") == std::string::npos ? ',' : ';';
    std::ranges::replace(line, separator, ' ');
    spaced.text += line + '\n';
  });
  return spaced;
}

/// Titles and headings start with something other than a number.
void skip_headings(Words& words) {
  while (!words.at_end() && !is_digits(words.peek().substr(0, 1)) &&
         !is_bare_number(words.peek())) {
    words.take("");
    words.skip_line();
  }
}

std::vector<std::string_view> take_row(Words& words) {
  std::vector<std::string_view> row = {words.take("")};
  while (words.line_goes_on()) row.push_back(words.take(""));
  return row;
}

double parse_size(std::string_view word) {
  const std::size_t point = word.find('.');
  if (point <= 3 && word.size() == point + 4 && word[0] != '0') {
    throw BadText(in_quotes(word) +
                  " has a point, which could be a decimal mark or group digits; leave it out");
  }
  return parse_number(word);
}

}  // namespace

std::size_t size_cdf_columns(const SourceFile& file) {
  const SourceFile spaced = with_spaces_between_columns(file);
  Words words(spaced);
  std::size_t columns = 0;
  std::size_t rows = 0;
  while (!words.at_end()) {
    const std::vector<std::string_view> row = take_row(words);
    const bool is_numbered = is_bare_number(row[0].substr(0, row[0].find(',')));
    if (rows == 0 && !is_numbered) continue;
    if (!is_numbered || row.size() < 2 || row.size() > 3) return 0;
    if (rows++ == 0) columns = row.size();
  }
  return rows >= 2 ? columns : 0;
}

SizeDistribution read_size_cdf(const SourceFile& file, std::optional<Bytes> unit) {
  const SourceFile spaced = with_spaces_between_columns(file);
  Words words(spaced);
  SizeDistribution sizes;
  std::size_t columns = 0;
  for (skip_headings(words); !words.at_end();) {
    const std::vector<std::string_view> row = take_row(words);
    if (columns == 0) columns = row.size();
    if (row.size() != columns || columns < 2 || columns > 3) {
      refuse(words.where(), "write each row as a size and a cumulative share, like \"10000 15\"");
    }
    if (columns == 3 && !unit) {
      refuse(
          words.where(),
          "files of three columns usually count packets; state the unit, like sizes_unit: 1460B");
    }
    const double size =
        words.parsed(row.front(), "the size", parse_size) * unit.value_or(1_B).real();
    if (size < 0 || size > limits::kMessageSize.real()) {
      refuse(words.where(), "the size is out of range; it must be 0 to {}",
             to_text(limits::kMessageSize));
    }
    const SizeDistribution::Point point{Bytes(std::llround(size)),
                                        words.parsed(row.back(), "the share", parse_number)};
    const SizeDistribution::Point last =
        sizes.points.empty() ? SizeDistribution::Point{} : sizes.points.back();
    if (point.size < last.size || point.share < last.share) {
      refuse(words.where(), "sizes and shares must not fall from row to row; sort them");
    }
    sizes.points.push_back(point);
  }
  const double total = sizes.points.empty() ? 0 : sizes.points.back().share;
  if (total != 1 && total != 100) {
    refuse(words.where(), "the shares end at {}; they must end at 1 or at 100", total);
  }
  for (SizeDistribution::Point& point : sizes.points) point.share /= total;
  return sizes;
}

}  // namespace weft
