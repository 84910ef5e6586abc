#include "workload/tasks/task_graph.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <queue>

namespace weft {

TaskId TaskGraph::add(const Task& task) {
  tasks_.push_back(task);
  return static_cast<TaskId>(tasks_.size() - 1);
}

TaskId TaskGraph::add_after(std::optional<TaskId> before, const Task& task) {
  const TaskId added = add(task);
  if (before) add_edge({*before, added});
  return added;
}

void TaskGraph::index_edges() {
  std::ranges::sort(edges_, {}, [](const Edge& edge) {
    return std::tuple(edge.before, edge.after, edge.on_start);
  });
  edges_.erase(std::unique(edges_.begin(), edges_.end()), edges_.end());
  first_edge_.assign(tasks_.size() + 1, 0);
  waits_.assign(tasks_.size(), 0);
  for (const Edge& edge : edges_) {
    ++first_edge_[edge.before];
    ++waits_[edge.after];
  }
  std::exclusive_scan(first_edge_.begin(), first_edge_.end(), first_edge_.begin(), 0U);
  roots_.clear();
  for (TaskId task = 0; task < tasks_.size(); ++task) {
    if (waits_[task] == 0) roots_.push_back(task);
  }
}

std::optional<TaskId> TaskGraph::seal() {
  index_edges();
  std::vector<std::uint32_t> waits = waits_;
  std::priority_queue<TaskId, std::vector<TaskId>, std::greater<>> ready(roots_.begin(),
                                                                         roots_.end());
  std::size_t reached = 0;
  for (; !ready.empty(); ++reached) {
    const TaskId task = ready.top();
    ready.pop();
    if (tasks_[task].kind == Task::Kind::collective) collectives_.push_back(task);
    for (const Edge& edge : edges_from(task)) {
      if (--waits[edge.after] == 0) ready.push(edge.after);
    }
  }
  if (reached < tasks_.size()) return find_in_circle(waits);
  std::map<std::uint32_t, TaskId> latest;
  for (const TaskId task : collectives_) {
    const auto [entry, is_first] = latest.emplace(tasks_[task].line, task);
    if (!is_first) add_edge({std::exchange(entry->second, task), task});
  }
  index_edges();
  return std::nullopt;
}

/// Each task that still waits does so for another such, so going back far enough ends in a circle.
TaskId TaskGraph::find_in_circle(const std::vector<std::uint32_t>& waits) const {
  std::vector<TaskId> blocker(tasks_.size());
  TaskId task = 0;
  for (const Edge& edge : edges_) {
    if (waits[edge.before] > 0) blocker[task = edge.after] = edge.before;
  }
  for (std::size_t step = 0; step < tasks_.size(); ++step) task = blocker[task];
  return task;
}

GroupFamily GroupFamily::strided(std::string name, Rank ranks, Rank size, Rank stride) {
  GroupFamily family{std::move(name), std::vector<std::vector<Rank>>(ranks / size)};
  for (Rank rank = 0; rank < ranks; ++rank) {
    family.groups[rank / (stride * size) * stride + rank % stride].push_back(rank);
  }
  return family;
}

}  // namespace weft
