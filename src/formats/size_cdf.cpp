#include "formats/size_cdf.hpp"

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"

namespace weft {

SizeDistribution read_size_cdf(const SourceFile& file, std::optional<Bytes> unit) {
  SourceFile spaced = file;
  // Where spaces part the columns, a comma is a decimal mark or groups digits, and is refused
  // below.
  const bool has_semicolons = file.text.find(';') != std::string::npos;
  if (has_semicolons ||
      file.text.find_first_of(" \t", file.text.rfind('\n', file.text.find_last_not_of(" \t\n")) +
                                         1) == std::string::npos) {
    std::ranges::replace(spaced.text, has_semicolons ? ';' : ',', ' ');
  }
  Words words(spaced);
  SizeDistribution sizes;
  std::size_t columns = 0;
  while (!words.at_end()) {
    std::vector<std::string_view> row = {words.take("")};
    while (words.line_goes_on()) row.push_back(words.take(""));
    if (columns == 0 && std::isdigit(row[0][0] & 0x7f) == 0) continue;  // a title or a heading
    if (columns == 0) columns = row.size();
    if (row.size() != columns || columns < 2 || columns > 3)
      refuse(words.where(), "write each row as a size and a cumulative share, like \"10000 15\"");
    if (columns == 3 && !unit)
      refuse(
          words.where(),
          "files of three columns usually count packets; state the unit, like sizes_unit: 1460B");
    const double size =
        words.parsed(row.front(), "the size", parse_number) * unit.value_or(1_B).real();
    if (size < 0 || size > limits::kMessageSize.real())
      refuse(words.where(), "the size is out of range; it must be 0 to {}",
             to_text(limits::kMessageSize));
    const SizeDistribution::Point point{Bytes(std::llround(size)),
                                        words.parsed(row.back(), "the share", parse_number)};
    const SizeDistribution::Point last =
        sizes.points.empty() ? SizeDistribution::Point{} : sizes.points.back();
    if (point.size < last.size || point.share < last.share)
      refuse(words.where(), "sizes and shares must not fall from row to row; sort them");
    sizes.points.push_back(point);
  }
  const double total = sizes.points.empty() ? 0 : sizes.points.back().share;
  if (total != 1 && total != 100)
    refuse(words.where(), "the shares end at {}; they must end at 1 or at 100", total);
  for (SizeDistribution::Point& point : sizes.points) point.share /= total;
  return sizes;
}

}  // namespace weft
