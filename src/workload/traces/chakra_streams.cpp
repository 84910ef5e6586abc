#include "workload/traces/chakra_streams.hpp"

#include <algorithm>
#include <map>
#include <queue>

namespace weft {

std::vector<TaskGraph::Edge> stream_edges(const std::vector<StreamPlace>& tasks,
                                          const std::vector<TaskGraph::Edge>& edges) {
  if (std::ranges::none_of(tasks,
                           [](const StreamPlace& task) { return task.stream.has_value(); })) {
    return {};
  }
  std::vector<std::vector<TaskId>> followers(tasks.size());
  std::vector<std::uint32_t> waits(tasks.size());
  for (const TaskGraph::Edge& edge : edges) {
    followers[edge.before].push_back(edge.after);
    ++waits[edge.after];
  }
  // Whatever is no kernel goes first, so that every kernel that can be next is a choice.
  using Ready = std::tuple<bool, std::uint64_t, TaskId>;
  std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready;
  const auto release = [&](TaskId task) {
    ready.emplace(tasks[task].stream.has_value(), tasks[task].start_us, task);
  };
  for (TaskId task = 0; task < tasks.size(); ++task) {
    if (waits[task] == 0) release(task);
  }
  std::map<std::int64_t, TaskId> latest;
  std::vector<TaskGraph::Edge> added;
  while (!ready.empty()) {
    const TaskId task = std::get<2>(ready.top());
    ready.pop();
    if (const std::optional<std::int64_t> stream = tasks[task].stream) {
      const auto [last, is_first] = latest.try_emplace(*stream, task);
      if (!is_first) added.push_back({std::exchange(last->second, task), task});
    }
    for (const TaskId follower : followers[task]) {
      if (--waits[follower] == 0) release(follower);
    }
  }
  return added;
}

}  // namespace weft
