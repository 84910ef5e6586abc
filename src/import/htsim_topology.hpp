// Reads htsim's topology file.
#pragma once

#include "import/draft.hpp"
#include "io/words.hpp"

namespace weft {

bool is_htsim_topology(const SourceFile& file);

/// Sets the topology and the switches' latency.
void import_htsim_topology(const SourceFile& file, Draft& draft);

}  // namespace weft
