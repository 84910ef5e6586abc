#pragma once

#include "formats/draft.hpp"
#include "formats/words.hpp"

namespace weft {

bool is_htsim_topology(const SourceFile& file);

/// Sets the topology and the switches' latency.
void import_htsim_topology(const SourceFile& file, Draft& draft);

}  // namespace weft
