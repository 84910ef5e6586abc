// The readers of traces of tasks: GOAL, SimAI and Chakra.
#pragma once

#include "core/gpus.hpp"
#include "io/words.hpp"
#include "workload/tasks/task_graph.hpp"

namespace weft {

/// A computation that a trace gives by its operations, and not by its time.
struct CountedWork {
  std::uint32_t graph = 0;
  TaskId task = 0;
  double operations = 0;
  double bytes = 0;
};

/// Gives each piece of work as long as its operations or its bytes need, whichever is longer.
void time_counted_work(const std::vector<CountedWork>& work, const Gpu& gpu, TaskPlan& plan);

/// A trace that is ready to run, once its counted work is timed.
struct TaskTrace {
  TaskPlan plan;
  std::vector<std::string> remarks;  ///< what the user should know of how it was read
  std::vector<CountedWork> counted_work = {};
};

/// No trace may have more tasks, over all of its graphs.
inline constexpr std::int64_t kMostTraceTasks = 50'000'000;

/// The number of ranks, if the file is of that format.
std::optional<std::int64_t> goal_ranks(const SourceFile& file);
std::optional<std::int64_t> simai_ranks(const SourceFile& file);

TaskTrace read_goal(const SourceFile& file);
/// A file that does not say how many GPUs it is for runs on `hosts`.
TaskTrace read_simai(const SourceFile& file, std::size_t hosts);

/// Each rank's file, if `path` is a Chakra folder or one of its files. Otherwise empty.
std::vector<std::filesystem::path> chakra_files(const std::filesystem::path& path);
TaskTrace read_chakra(const std::vector<std::filesystem::path>& files);

}  // namespace weft
