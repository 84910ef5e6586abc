// Works out the ranks of a log from which some "# Rank" lines were cut.
#pragma once

#include <map>

#include "telemetry/nccl_tests/nccl_row.hpp"

namespace weft {

using ListedRanks = std::map<std::size_t, NcclRun::Rank>;

/// Whether a rank is missing among them, or the rows' bandwidths show more than they are.
bool lacks_ranks(const ListedRanks& listed, const NcclRun& run,
                 const std::vector<NcclLogRow>& rows);

/// All ranks, on servers that are like those listed. Empty if the log does not settle them.
std::vector<NcclRun::Rank> restored_ranks(const ListedRanks& listed, const NcclRun& run,
                                          const std::vector<NcclLogRow>& rows);

}  // namespace weft
