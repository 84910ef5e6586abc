// Recognises a trace of tasks, and reads it with the reader for its format.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"

namespace weft {

/// What a trace of tasks says of itself.
struct TraceSummary {
  std::string format;                             ///< "GOAL", "Chakra" or "SimAI"
  std::int64_t ranks = 0;                         ///< the least number of hosts that can run it
  std::vector<std::filesystem::path> files = {};  ///< of a Chakra trace, one for each rank
};

/// Recognises a GOAL file, a SimAI workload, or a Chakra folder or one of its files, by content.
/// Gives nothing for any other path. None of the three says how many GPUs a server has.
std::optional<TraceSummary> recognise_trace(const std::filesystem::path& path);

struct TaskTrace;

/// Null unless the path is such a trace. `hosts` are the ranks of a file that states no number.
std::unique_ptr<TaskTrace> read_trace(const std::filesystem::path& path, const Where& named_at,
                                      std::size_t hosts);

}  // namespace weft
