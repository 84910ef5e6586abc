// Pairs a trace's sends with its receives, and refuses a trace that cannot finish.
#pragma once

#include <functional>

#include "workload/tasks/task_graph.hpp"

namespace weft {

/// How a trace calls one of its tasks.
struct TaskName {
  Where where;
  std::string label;  ///< such as `l7`
};

struct TraceNames {
  std::function<TaskName(Rank, TaskId)> task;
  std::function<std::int64_t(std::uint32_t)> tag;
};

/// Completes a plan in which every rank has a graph of its own, not yet sealed: it gives each
/// receive its message, also where that may come from any rank or have any tag. Refuses a plan that
/// cannot finish, and says which rank waits for what. Gives remarks for the user.
std::vector<std::string> match_tasks(TaskPlan& plan, const TraceNames& names);

}  // namespace weft
