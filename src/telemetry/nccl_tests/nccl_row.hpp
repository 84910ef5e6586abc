// Reads one row of nccl-tests' results, and tells which test printed it.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "telemetry/nccl_run.hpp"

namespace weft {

/// A row of results, with the columns that tell one test from another.
struct NcclLogRow {
  NcclRun::Row measured;
  double algbw_gbytes = 0;
  bool reduces = false;
  bool has_root = false;
  bool skips_in_place_check = false;  ///< as only all-to-all and send-receive do
};

/// A row from its size on, past any launcher's prefix. Empty if the line starts none.
std::span<const std::string> find_row(std::span<const std::string> words);

/// The figures that each half of a row has.
struct NcclColumns {
  std::size_t count = 4;
  /// The places of the time, algbw, busbw and the check.
  std::array<std::size_t, 4> places = {0, 1, 2, 3};
};

/// From the heading that names them.
NcclColumns columns_in(const std::vector<std::string>& heading);

/// Nothing if its out-of-place half is missing, or does not add up.
std::optional<NcclLogRow> parse_row(std::span<const std::string> row, const NcclColumns& columns);

/// In a text such as "./build/all_reduce_perf -b 8". Empty if it names none.
std::string collective_in(const std::string& text);

bool is_figure(const std::string& word);

/// The tests that could have printed these rows, the likeliest first. `ranks` is 0 if unknown.
std::vector<std::string> fitting_collectives(const std::vector<NcclLogRow>& rows,
                                             std::size_t ranks);

}  // namespace weft
