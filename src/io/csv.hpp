// Writes and reads CSV tables.
#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/source_file.hpp"
#include "io/text_out.hpp"

namespace weft {

/// Users' text as a cell. A leading quote keeps a spreadsheet from running it as a formula.
std::string cell(std::string text);

/// Writes a table row by row. A cell may be text (which stays text in a spreadsheet), a boolean, an
/// integer, a double (in its shortest form), one of the types below, or an optional of any of
/// these.
class CsvWriter {
 public:
  /// So many digits after the point.
  struct Fixed {
    double value;
    int digits;
  };
  /// At most so many digits in all.
  struct Significant {
    double value;
    int digits;
  };
  /// Text that is CSV already: weft's own column names, or what `cell` gave for many rows.
  struct Verbatim {
    std::string_view text;
  };

  explicit CsvWriter(std::ostream& stream) : out_(stream) {}
  /// Starts with a header, whose `columns` have commas between them.
  CsvWriter(std::ostream& stream, std::string_view columns) : out_(stream) {
    row(Verbatim{columns});
  }

  /// Adds cells to the current row.
  template <class... Cells>
  void add(const Cells&... cells) {
    ((separate(), write(cells)), ...);
  }
  /// Adds the last cells of the current row, if any, and ends it.
  template <class... Cells>
  void row(const Cells&... cells) {
    add(cells...);
    out_.put('\n');
    row_begun_ = false;
  }
  void add_empty(int cells) {
    for (; cells > 0; --cells) separate();
  }
  /// The fast way to add many counts to a row that has begun. `count_of(item)` points to its
  /// count, or is null for an empty cell.
  template <class Items, class CountOf>
  void add_counts(const Items& items, CountOf count_of) {
    out_.put_cells(items, count_of);
  }

 private:
  void separate() {
    if (row_begun_) out_.put(',');
    row_begun_ = true;
  }
  void write(std::string_view text);
  void write(double number);
  void write(Fixed number);
  void write(Significant number);
  void write(const TextOut::Real& number) { out_.put(number); }
  void write(Verbatim cells) { out_.put(cells.text); }
  template <std::integral Integer>
  void write(Integer number) {
    if constexpr (std::same_as<Integer, bool>) {
      out_.put(number ? "true" : "false");
    } else {
      out_.put(number);
    }
  }
  template <class Cell>
  void write(const std::optional<Cell>& given) {
    if (given) write(*given);
  }

  TextOut out_;
  bool row_begun_ = false;
};

/// Goes through a CSV file whose columns are known by their names. A spreadsheet may have saved it
/// with semicolons or tabs, and then with decimal commas.
class CsvTable {
 public:
  /// The header is the first row that has all the `required` columns.
  CsvTable(const std::filesystem::path& path, std::vector<std::string> required);

  /// Calls `on_header` once, then `on_row` for each row that is not blank. Either may throw
  /// BadText.
  void read(const std::function<void()>& on_row, const std::function<void()>& on_header = {});

  /// Throws BadText if there are two.
  std::optional<std::size_t> find_column(std::string_view name) const;
  /// A cell of the current row.
  const std::string& at(std::size_t column) const { return cells_[column]; }
  /// The same, by a column's place among the required ones.
  const std::string& operator[](std::size_t required) const { return at(places_[required]); }
  std::int64_t count_at(std::size_t column) const;
  std::int64_t count(std::size_t required) const { return count_at(places_[required]); }

 private:
  void add_cell(std::string_view text);
  void end_row(const std::function<void()>& on_row, const std::function<void()>& on_header);
  bool take_header();

  SourceFile file_;
  std::vector<std::string> required_;
  std::vector<std::string> fewest_missing_;  // from the row that came nearest to a header
  std::vector<std::string> header_;
  std::vector<std::size_t> places_;
  std::vector<std::string> cells_;  // only grows, so that rows reuse its strings
  std::size_t filled_ = 0;
  bool row_ended_ = false;
  char separator_ = ',';
};

}  // namespace weft
