// Reads a distribution of flow sizes.
#pragma once

#include <optional>

#include "io/words.hpp"
#include "workload/size_distribution.hpp"

namespace weft {

/// 2 or 3 if the file is rows of that many numbers, and nothing else after any heading. Otherwise
/// 0.
std::size_t size_cdf_columns(const SourceFile& file);

/// Rows of a size and a cumulative share that ends at 1 or 100, with or without a column between.
/// `unit` is what a size of 1 stands for.
SizeDistribution read_size_cdf(const SourceFile& file, std::optional<Bytes> unit);

}  // namespace weft
