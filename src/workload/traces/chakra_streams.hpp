// Puts the kernels of each GPU stream in turn, which Chakra's converter leaves out of its edges.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "workload/tasks/task_graph.hpp"

namespace weft {

/// Where and when a task ran. One that is no kernel has no stream.
struct StreamPlace {
  std::optional<std::int64_t> stream;
  std::uint64_t start_us = 0;
};

/// An edge from each kernel to the next of its stream. The kernels are ordered by their starts, and
/// then as the file lists them, as far as `edges` allow, so that the new edges close no circle.
std::vector<TaskGraph::Edge> stream_edges(const std::vector<StreamPlace>& tasks,
                                          const std::vector<TaskGraph::Edge>& edges);

}  // namespace weft
