// The tables of SONiC's `show interfaces counters`, with `errors`, `fec-stats` and `fec-histogram`,
// and of `show pfc counters`. Each column is known by its heading.
#include <fmt/ranges.h>

#include <algorithm>

#include "core/spelling.hpp"
#include "telemetry/counters/dump.hpp"
#include "telemetry/readings.hpp"

namespace weft {
namespace {

/// A rate's unit stays with its number.
std::vector<std::string> table_cells(std::string_view line) {
  std::string spaced(line);
  std::ranges::replace_if(
      spaced, [](char letter) { return letter == ';' || letter == '|' || letter == '"'; }, ' ');
  if (trimmed(spaced).find_first_of(" \t") == std::string::npos) {
    std::ranges::replace(spaced, ',', ' ');
  }
  std::vector<std::string> cells = words_of(spaced);
  std::erase_if(cells, [](const std::string& cell) {
    return (cell.ends_with("/s") || cell.starts_with('(')) && !is_digits(cell.substr(0, 1));
  });
  return cells;
}

class SonicTables {
 public:
  explicit SonicTables(const ToolOutput& output)
      : output_(output),
        counts_a_period_(!output.argument({"-p", "--period"}).empty() ||
                         output.file.contains("rates are calculated within")) {
    output.file.for_each_line([this](std::string_view line, int number) {
      line_ = number;
      if (read_line(table_cells(line))) dump_.lines.insert(number);
    });
  }

  Dump dump() && { return std::move(dump_); }

 private:
  bool read_line(std::vector<std::string> cells) {
    if (cells.size() < 2 || cells[0].starts_with("--")) return false;
    // A gearbox has a row for each of its two sides.
    if (cells[0] == "GB") cells.erase(cells.begin());
    if (cells.size() > 2 && (cells[1] == "Line" || cells[1] == "System")) {
      cells[0] += '/' + cells[1];
      cells.erase(cells.begin() + 1);
    }
    if (read_heading(cells)) return true;
    if (cells[0].starts_with("BIN") && is_digits(cells[0].substr(3, 1))) {
      const bool is_read = in_histogram_ && read_bin(cells);
      if (!is_read) dump_.broken_rows.insert(line_);
      return is_read;
    }
    if (is_digits(cells[0])) cells.erase(cells.begin());  // an index column
    if (columns_.empty()) return false;
    if (cells[0].starts_with("PortChannel")) return true;  // its members have rows of their own
    // A port may go by its alias, such as etp1a or fortyGigE0/4.
    const bool fits = cells.size() == columns_.size() + 1;
    const bool is_alias = fits && cells[0].find_first_of("0123456789") != std::string::npos &&
                          !cells[0].ends_with(':');
    if (!cells[0].starts_with("Eth") && !is_alias) return false;
    if (!fits) {
      dump_.broken_rows.insert(line_);
      return false;
    }
    PortDump port{"", "", cells[0], true, table_};
    port.is_momentary = counts_a_period_;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      read_cell(columns_[column], cells[column + 1], port);
    }
    dump_.ports.push_back(std::move(port));
    return true;
  }

  bool read_heading(const std::vector<std::string>& cells) {
    const bool is_pfc =
        cells.size() > 2 && same_name(cells[0], "Port") && same_name(cells[2], "PFC0");
    const bool is_histogram = cells[0] == "Symbol" && std::ranges::count(cells, "Codewords") > 0;
    if (!is_pfc && !is_histogram && !same_name(cells[0], "IFACE")) return false;
    in_histogram_ = is_histogram;
    columns_.clear();
    if (is_histogram) {
      PortDump& port = dump_.ports.emplace_back(PortDump{"", "", "0", true, "histogram"});
      port.is_unnamed = true;
      port.name_after(output_.argument({"fec-histogram", "-i"}), output_.heading);
      codewords_ = 0;
      return true;
    }
    for (const std::string& cell : std::span(cells).subspan(is_pfc ? 2 : 1)) {
      columns_.push_back(lower_case(is_pfc ? fmt::format("{}_{}_pkts", cell, cells[1]) : cell));
    }
    table_ = fmt::to_string(fmt::join(columns_, " "));
    return true;
  }

  bool read_bin(const std::vector<std::string>& cells) {
    const long symbols = std::strtol(cells[0].c_str() + 3, nullptr, 10);
    const std::optional<Count> count = parse_count(cells.back());
    if (!count || symbols > kFecBins) return count.value_or(0) == 0;
    PortDump& port = dump_.ports.back();
    if (symbols > 0) port.add(info(fec_bin(static_cast<int>(symbols))).name, *count);
    if (symbols > 0 && codewords_ == 0) return true;  // without bin 0 there is no ratio
    codewords_ += *count;
    port.add(info(Metric::rx_bits).name, codewords_ * kCodewordBits);
    return true;
  }

  void read_cell(const std::string& column, const std::string& cell, PortDump& port) {
    // X is a port that was shut down on purpose.
    if (column == "state" && (cell == "U" || cell == "D")) port.add("link_up", cell == "U" ? 1 : 0);
    if (column == "fec_pre_ber" && parse_count(cell).value_or(0) > 0) {
      // The ratio is of the last moments only, so it stands apart from the counters.
      constexpr Count kBits = 1e15L;
      PortDump& ratio = dump_.ports.emplace_back(PortDump{"", "", port.port, true, "ratio"});
      ratio.is_momentary = true;
      ratio.add(info(Metric::rx_bits).name, kBits);
      ratio.add(info(Metric::fec_corrected_bits).name, kBits * *parse_count(cell));
    }
    if (column == "fec_symbol_err" && std::ranges::count(columns_, "fec_pre_ber") > 0) return;
    if (!PortDump::knows(column)) return;
    if (const std::optional<Count> count = parse_count(cell)) port.add(column, *count);
  }

  const ToolOutput& output_;
  bool counts_a_period_;  ///< and not the time since the counters were cleared
  Dump dump_{"SONiC's show tables"};
  std::vector<std::string> columns_;
  std::string table_;
  int line_ = 0;
  bool in_histogram_ = false;
  Count codewords_ = 0;
};

}  // namespace

std::optional<Dump> read_sonic_tables(const ToolOutput& output) {
  const std::string text = lower_case(output.file.text);
  const auto holds = [&text](const char* word) { return text.find(word) != std::string::npos; };
  if (!holds("iface") && !holds("pfc0") && !holds("per codeword")) return std::nullopt;
  return SonicTables(output).dump();
}

}  // namespace weft
