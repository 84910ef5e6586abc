#include "workload/traces/size_cdf.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <map>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "io/capture.hpp"

namespace weft {
namespace {

using Cells = std::vector<std::string>;

struct SizeTable {
  struct Row {
    Cells cells;
    Where where;
  };

  std::string heading;  ///< the last line above the numbers
  Cells names;          ///< its cells
  char separator = ' ';
  std::vector<Row> rows;
};

/// A comma parts columns only where nothing else does.
char separator_of(std::string row) {
  boost::algorithm::replace_all(row, ", ", ",");
  if (row.find(';') != std::string::npos) return ';';
  if (row.find('\t') != std::string::npos) return '\t';
  return row.find(' ') == std::string::npos ? ',' : ' ';
}

Cells cells_of(std::string line, char separator) {
  if (separator == ',') {
    // A spreadsheet quotes the numbers that have a decimal comma.
    bool is_quoted = false;
    for (char& letter : line) {
      if (letter == '"') is_quoted = !is_quoted;
      if (letter == ',' && !is_quoted) letter = ';';
    }
    separator = ';';
  }
  std::erase(line, '"');
  if (separator == ' ') {
    boost::algorithm::replace_all(line, " (", "(");
    boost::algorithm::replace_all(line, " [", "[");
    return words_of(line);
  }
  Cells cells;
  for (const std::string& cell : split(line, separator)) cells.emplace_back(trimmed(cell));
  return cells;
}

/// A column without values goes with its name, so that the other names keep their columns.
void drop_empty_cells(SizeTable& table) {
  const std::size_t width = table.rows[0].cells.size();
  Cells kept;
  for (std::size_t column = 0; column < width && table.names.size() == width; ++column) {
    if (!table.rows[0].cells[column].empty()) kept.push_back(table.names[column]);
  }
  if (kept.empty()) std::erase(table.names, "");
  if (!kept.empty()) table.names = std::move(kept);
  for (SizeTable::Row& row : table.rows) std::erase(row.cells, "");
}

SizeTable size_table(const SourceFile& file) {
  SizeTable table;
  const std::vector<ToolOutput> outputs = split_capture(file, Headings::are_text);
  (outputs.size() == 1 ? outputs[0].file : file)
      .for_each_line([&](std::string_view written, int number) {
        const std::string line(trimmed(written.substr(0, written.find('#'))));
        const std::size_t start = line.find_first_not_of("\",;\t ");
        if (table.rows.empty() &&
            (start == std::string::npos || line.find_first_of("0123456789.-", start) != start)) {
          const std::size_t text = written.find_first_not_of("# \t,;");
          if (text != std::string_view::npos &&
              (start != std::string::npos || table.heading.empty())) {
            table.heading = written.substr(written.find_first_not_of("# \t"));
          }
          return;
        }
        if (start == std::string::npos) return;
        if (table.rows.empty()) table.separator = separator_of(line);
        const bool is_spaced = table.separator == ' ' || table.separator == '\t';
        table.rows.push_back(
            {cells_of(line, is_spaced ? ' ' : table.separator), file.where().at_line(number)});
      });
  if (table.rows.empty()) return table;
  table.names = cells_of(table.heading, table.separator);
  if (table.separator == '\t') std::erase(table.names, "");
  drop_empty_cells(table);
  return table;
}

/// The words of a heading such as "FlowSize (KB)", in lower case.
Cells heading_words(const std::string& heading) {
  std::string spaced = lower_case(heading);
  std::ranges::replace_if(
      spaced, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
  return words_of(spaced);
}

std::optional<Bytes> unit_in(const std::string& heading) {
  const std::map<std::string, Bytes> units = {
      {"b", 1_B},     {"byte", 1_B},       {"bytes", 1_B}, {"kb", 1_KB},   {"kbytes", 1_KB},
      {"kib", 1_KiB}, {"kilobytes", 1_KB}, {"mb", 1_MB},   {"mib", 1_MiB}, {"mbytes", 1_MB},
      {"gb", 1_GB},   {"megabytes", 1_MB}, {"gib", 1_GiB}};
  for (const std::string& word : heading_words(heading)) {
    const std::string unit = word.starts_with("size") ? word.substr(4) : word;
    if (units.contains(unit)) return units.at(unit);
  }
  return std::nullopt;
}

bool mentions_any(const std::string& heading, std::initializer_list<const char*> terms) {
  return std::ranges::any_of(terms, [text = lower_case(heading)](const char* term) {
    return text.find(term) != std::string::npos;
  });
}

struct SizeColumns {
  std::size_t size = 0;
  std::size_t share = 0;
  std::optional<Bytes> unit = {};
  bool counts_packets = false;
};

bool counts_rows(const SizeTable& table) {
  const auto index = [&table](std::size_t row) {
    return std::strtod(table.rows[row].cells[0].c_str(), nullptr);
  };
  const std::size_t first = index(0) == 0 ? 0 : 1;
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    if (index(row) != static_cast<double>(first + row)) return false;
  }
  return true;
}

SizeColumns size_columns(const SizeTable& table) {
  const std::size_t count = table.rows[0].cells.size();
  SizeColumns columns{0, count - 1, {}, count == 3};
  Cells names = table.names;
  if (names.size() + 1 == count && counts_rows(table)) names.insert(names.begin(), "");
  if (names.size() != count) {
    columns.unit = unit_in(table.heading);
    return columns;
  }
  const auto column_of = [&names](std::initializer_list<const char*> terms, std::size_t other) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      if (column != other && mentions_any(names[column], terms)) return std::optional(column);
    }
    return std::optional<std::size_t>();
  };
  const auto cumulative = column_of({"cdf", "cum"}, count);
  columns.share = cumulative.value_or(
      column_of({"prob", "percent", "share", "fraction", "%"}, count).value_or(count - 1));
  const auto size = column_of(
      {"size", "byte", "kb", "mb", "kib", "mib", "length", "packets", "pkts"}, columns.share);
  columns.size = size.value_or(columns.share == 0 || (count == 3 && names[0].empty()) ? 1 : 0);
  columns.unit = unit_in(names[columns.size]);
  columns.counts_packets = mentions_any(names[columns.size], {"packet", "pkt"}) ||
                           (count == 3 && columns.size == 0 && !size);
  return columns;
}

double parse_share(std::string text) {
  if (text.ends_with('%')) text.pop_back();
  if (std::ranges::count(text, ',') == 1) std::ranges::replace(text, ',', '.');
  return parse_number(text);
}

/// `has_decimals` is whether sizes may well have a fraction, as in kilobytes.
double parse_size(std::string text, char decimal_mark, bool has_decimals) {
  const std::size_t mark = text.find_first_of(".,");
  if (mark <= 3 && text.size() == mark + 4 && text[0] != '0' &&
      !(has_decimals && text[mark] == decimal_mark)) {
    throw BadText(
        fmt::format("{} has a {}, which could be a decimal mark or group digits; leave it out",
                    in_quotes(text), text[mark] == '.' ? "point" : "comma"));
  }
  std::ranges::replace(text, ',', '.');
  return parse_number(text);
}

}  // namespace

std::optional<SizeTableUnit> size_cdf_unit(const SourceFile& file) {
  const SizeTable table = size_table(file);
  const auto is_numbers = [](const SizeTable::Row& row) {
    return row.cells.size() >= 2 && row.cells.size() <= 3 &&
           is_bare_number(row.cells[0].substr(0, row.cells[0].find(',')));
  };
  // Under such a heading a bad row is the reader's to name.
  const bool is_headed = table.names.size() >= 2 &&
                         mentions_any(table.heading, {"cdf", "cumulative", "cum_"}) &&
                         table.rows[0].cells.size() <= table.names.size() + 1 &&
                         table.rows[0].cells.size() >= table.names.size();
  if (table.rows.size() < 2 || !(is_headed || std::ranges::all_of(table.rows, is_numbers))) {
    return std::nullopt;
  }
  const SizeColumns columns = size_columns(table);
  return SizeTableUnit{columns.unit, columns.counts_packets};
}

SizeDistribution read_size_cdf(const SourceFile& file, std::optional<Bytes> unit) {
  const SizeTable table = size_table(file);
  if (table.rows.empty()) {
    refuse(file.where(0), "there are no rows of numbers; is it the right file?");
  }
  const std::size_t count = table.rows[0].cells.size();
  char decimal_mark = '.';
  for (const auto& [cells, where] : table.rows) {
    if (cells.size() != count || count < 2 || (count > 3 && table.heading.empty())) {
      refuse(where, "write each row as a size and a cumulative share, like \"10000 15\"");
    }
    if (cells.back().find(',') != std::string::npos) decimal_mark = ',';
  }
  const SizeColumns columns = size_columns(table);
  if (!unit) unit = columns.unit;
  if (!unit && columns.counts_packets) {
    refuse(table.rows[0].where, "{} count packets; state the unit, like sizes_unit: 1460B",
           count == 3 ? "files of three columns usually" : "these sizes");
  }
  SizeDistribution sizes;
  for (const auto& [cells, where] : table.rows) {
    SizeDistribution::Point point;
    try {
      const double size = unit.value_or(1_B).real() *
                          parse_size(cells[columns.size], decimal_mark, columns.unit > 1_B);
      if (size < 0 || size > limits::kMessageSize.real()) {
        refuse(where, "the size is out of range; it must be 0 to {}",
               to_text(limits::kMessageSize));
      }
      point = {Bytes(std::llround(size)), parse_share(cells[columns.share])};
    } catch (const BadText& problem) {
      refuse(where, "{}", problem.what());
    }
    const SizeDistribution::Point last =
        sizes.points.empty() ? SizeDistribution::Point{} : sizes.points.back();
    if (point.size < last.size || point.share < last.share) {
      refuse(where, "sizes and shares must not fall from row to row; sort them");
    }
    sizes.points.push_back(point);
  }
  const double total = sizes.points.back().share;
  if (total != 1 && total != 100) {
    refuse(table.rows.back().where, "the shares end at {}; they must end at 1 or at 100", total);
  }
  for (SizeDistribution::Point& point : sizes.points) point.share /= total;
  return sizes;
}

}  // namespace weft
