// Reads a distribution of flow sizes.
#pragma once

#include <optional>

#include "io/words.hpp"
#include "workload/size_distribution.hpp"

namespace weft {

/// What a table says of its sizes.
struct SizeTableUnit {
  std::optional<Bytes> stated;  ///< by its heading
  bool counts_packets = false;
};

/// Nothing unless the file is rows of a few numbers, and nothing else after any heading.
std::optional<SizeTableUnit> size_cdf_unit(const SourceFile& file);

/// Rows of a size and a cumulative share that ends at 1 or 100. A heading tells which columns those
/// are, and otherwise they are the first and the last. `unit` is what a size of 1 stands for, and
/// wins over the heading's.
SizeDistribution read_size_cdf(const SourceFile& file, std::optional<Bytes> unit);

}  // namespace weft
