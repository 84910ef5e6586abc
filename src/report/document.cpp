#include "report/document.hpp"

namespace weft::report {

bool Table::aligns_right(std::size_t column) const {
  constexpr std::size_t kLongestNumber = 24;
  const Column::Align align = columns[column].align;
  if (align != Column::Align::by_content) return align == Column::Align::right;
  bool any = false;
  for (const std::vector<Cell>& row : rows) {
    const auto& [text, tone] = row[column];
    const std::size_t first = text.find_first_not_of("+-$ ");
    if (tone != Tone::plain || first == std::string::npos) continue;
    if (text[first] < '0' || text[first] > '9' || text.size() > kLongestNumber) return false;
    any = true;
  }
  return any && column > 0;
}

}  // namespace weft::report
