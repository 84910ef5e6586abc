// Reads one row of nccl-tests' results, and tells which test printed it.
#pragma once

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

/// Nothing if its out-of-place half is missing, or does not add up.
std::optional<NcclLogRow> parse_row(std::span<const std::string> row);

bool is_figure(const std::string& word);

/// The tests that could have printed these rows, the likeliest first. `ranks` is 0 if unknown.
std::vector<std::string> fitting_collectives(const std::vector<NcclLogRow>& rows,
                                             std::size_t ranks);

}  // namespace weft
