// Why a row of a comparison is slower than the fastest.
#pragma once

#include <string>

#include "studies/compare/compare.hpp"

namespace weft {

struct RowCause {
  std::string phrase;  ///< such as "an incast at host3"; empty if nothing stands out
  std::string advice = {};
};

/// Whether a completed row is behind the fastest by enough to ask why.
bool is_behind(const ComparedRow& row);

/// For a completed row that is behind: what sets it apart from the fastest. For any other: the
/// first finding in its telemetry.
RowCause cause_of(const Comparison& comparison, const ComparedRow& row);

}  // namespace weft
