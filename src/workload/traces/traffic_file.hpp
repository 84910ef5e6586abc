// The readers of files that list flows: htsim's and ns-3's.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/words.hpp"
#include "workload/flow_list.hpp"

namespace weft {

/// A file of flows. Their `src` and `dst` are still the file's own node numbers.
struct TrafficFile {
  Traffic traffic;
  std::vector<Where> lines;  ///< of each flow
  std::int64_t nodes = 0;
  std::vector<std::string> ignored;  ///< what the file says and weft does not act on
};

bool is_htsim_traffic(const SourceFile& file);
TrafficFile read_htsim_traffic(const SourceFile& file);

bool is_ns3_flows(const SourceFile& file);
TrafficFile read_ns3_flows(const SourceFile& file);

}  // namespace weft
