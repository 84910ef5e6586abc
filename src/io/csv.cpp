#include "io/csv.hpp"

#include <csv.h>
#include <fmt/compile.h>

#include <algorithm>
#include <charconv>
#include <memory>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

bool looks_like_formula(std::string_view text) {
  return !text.empty() && std::string_view("=+-@\t\r").find(text[0]) != std::string_view::npos;
}

bool needs_quotes(std::string_view text) {
  return std::ranges::any_of(text,
                             [](char c) { return c == ',' || c == '"' || c == '\r' || c == '\n'; });
}

/// A spreadsheet saves a count of twelve digits or more as it shows it, like 1.23457E+11.
std::int64_t parse_unrounded(const std::string& text) {
  const std::int64_t count = parse_integer(text);
  const std::size_t exponent = text.find("E+");
  if ((exponent == 6 || exponent == 7) && count >= 100'000'000'000) {
    throw BadText(in_quotes(text) + " was rounded by a spreadsheet; use the file as weft wrote it");
  }
  return count;
}

/// What follows the name of a column, in the first line that has it.
char separator_after(const SourceFile& file, const std::string& column) {
  constexpr std::size_t kHead = 1 << 16;
  const std::string head = lower_case(std::string_view(file.text).substr(0, kHead));
  for (std::size_t at = head.find(column); at != std::string::npos;
       at = head.find(column, at + 1)) {
    const std::size_t next = head.find_first_not_of("\" ", at + column.size());
    if (next == std::string::npos) break;
    if (head[next] == ',' || head[next] == ';' || head[next] == '\t') return head[next];
  }
  return ',';
}

bool has_decimal_comma(std::string_view text) {
  return std::ranges::count(text, ',') == 1 && text.find_first_of("0123456789") == 0 &&
         text.find_first_not_of("0123456789,eE+-") == std::string_view::npos;
}

}  // namespace

std::string cell(std::string text) {
  if (looks_like_formula(text)) text.insert(0, 1, '\'');
  if (!needs_quotes(text)) return text;
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

void CsvWriter::write(std::string_view text) { out_.put(cell(std::string(text))); }

void CsvWriter::write(double number) { out_.put(fmt::format(FMT_COMPILE("{}"), number)); }

void CsvWriter::write(Fixed number) {
  out_.put(fmt::format(FMT_COMPILE("{:.{}f}"), number.value, number.digits));
}

void CsvWriter::write(Significant number) {
  out_.put(fmt::format(FMT_COMPILE("{:.{}g}"), number.value, number.digits));
}

CsvTable::CsvTable(const std::filesystem::path& path, std::vector<std::string> required)
    : file_(SourceFile::read(path, {}, SourceFile::NoBreakSpaces::kept)),
      required_(std::move(required)),
      fewest_missing_(required_),
      separator_(separator_after(file_, required_.at(0))) {}

void CsvTable::read(const std::function<void()>& on_row, const std::function<void()>& on_header) {
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, static_cast<unsigned char>(separator_));
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  const auto on_cell = [](void* text, std::size_t size, void* self) {
    static_cast<CsvTable*>(self)->add_cell({static_cast<const char*>(text), size});
  };
  const auto on_end = [](int, void* self) { static_cast<CsvTable*>(self)->row_ended_ = true; };
  // A line at a time, to know its number, and so that nothing is thrown through the C library.
  file_.for_each_line([&](std::string_view line, int /*number*/) {
    csv_parse(&parser, line.data(), line.size(), on_cell, on_end, this);
    csv_parse(&parser, "\n", 1, on_cell, on_end, this);
    if (row_ended_) end_row(on_row, on_header);
  });
  if (header_.empty()) {
    refuse(file_.where(0), "no header names the columns {}; keep it above the rows",
           some_of(fewest_missing_));
  }
  if (parser.quoted != 0) {
    refuse(file_.where(file_.text.size() - 1), "a quote is never closed; close it");
  }
}

void CsvTable::add_cell(std::string_view text) {
  // Undoes what cell() does to a name that looks like a formula.
  if (text.starts_with('\'') && looks_like_formula(text.substr(1))) text.remove_prefix(1);
  if (filled_ == cells_.size()) cells_.emplace_back();
  std::string& added = cells_[filled_++] = text;
  if (separator_ != ',' && has_decimal_comma(text)) std::ranges::replace(added, ',', '.');
}

void CsvTable::end_row(const std::function<void()>& on_row,
                       const std::function<void()>& on_header) {
  const auto end = cells_.begin() + static_cast<std::ptrdiff_t>(filled_);
  if (header_.empty()) {
    header_.assign(cells_.begin(), end);
    if (take_header() && on_header) on_header();
  } else if (!std::all_of(cells_.begin(), end, std::mem_fn(&std::string::empty))) {
    if (filled_ != header_.size()) {
      throw BadText(fmt::format("this row has {} cells, and the header {}; is the file cut short?",
                                filled_, header_.size()));
    }
    on_row();
  }
  filled_ = 0;
  row_ended_ = false;
}

bool CsvTable::take_header() {
  places_.clear();
  std::vector<std::string> missing;
  for (const std::string& name : required_) {
    const std::optional<std::size_t> column = find_column(name);
    column ? places_.push_back(*column) : missing.push_back(name);
  }
  if (!missing.empty()) header_.clear();
  if (missing.size() < fewest_missing_.size()) fewest_missing_ = missing;
  return !header_.empty();
}

std::optional<std::size_t> CsvTable::find_column(std::string_view name) const {
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < header_.size(); ++column) {
    if (!same_name(header_[column], name)) continue;
    if (found) throw BadText(fmt::format("two columns are called {}; remove one", name));
    found = column;
  }
  return found;
}

std::int64_t CsvTable::count_at(std::size_t column) const {
  const std::string& text = cells_[column];
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  try {
    if (error != std::errc() || end != text.data() + text.size()) value = parse_unrounded(text);
    if (value < 0) throw BadText(in_quotes(text) + " is negative; it must be 0 or more");
  } catch (const BadText& problem) {
    throw BadText(printable(header_[column]) + ": " + problem.what());
  }
  return value;
}

}  // namespace weft
