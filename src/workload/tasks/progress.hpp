// Tracks which of a rank's tasks may start, in a real run and in a dry run alike.
#pragma once

#include <tsl/robin_map.h>

#include <map>

#include "core/fifo.hpp"
#include "workload/tasks/task_graph.hpp"

namespace weft {

/// How far one rank has come in its graph. It holds only the tasks at the front, so thousands of
/// ranks can share a long graph.
class TaskProgress {
 public:
  explicit TaskProgress(const TaskGraph& graph) : graph_(&graph) {}

  void begin_iteration() {
    unfinished_ = graph_->tasks().size();
    for (const TaskId root : graph_->roots()) ready_.push_back(root);
  }
  /// A task that now starts, if any may.
  std::optional<TaskId> start_next() {
    if (ready_.empty()) return std::nullopt;
    const TaskId task = ready_.pop_front();
    release(task, true);
    return task;
  }
  void finish(TaskId task) {
    --unfinished_;
    if (finished_ != nullptr) finished_->push_back(task);
    release(task, false);
  }
  /// From now on it adds each task that finishes to the list.
  void list_finished_in(std::vector<TaskId>& list) { finished_ = &list; }
  /// Whether `start_next` has a task, or none is left.
  bool can_advance() const { return !ready_.empty() || is_done(); }
  bool is_done() const { return unfinished_ == 0; }

 private:
  void release(TaskId task, bool on_start) {
    for (const TaskGraph::Edge& edge : graph_->edges_from(task)) {
      if (edge.on_start != on_start) continue;
      const std::uint32_t waits = graph_->waits(edge.after);
      if (waits > 1) {
        if (++met_[mix(edge.after)] < waits) continue;
        met_.erase(mix(edge.after));
      }
      ready_.push_back(edge.after);
    }
  }

  const TaskGraph* graph_;
  std::size_t unfinished_ = 0;
  Fifo<TaskId> ready_;
  std::vector<TaskId>* finished_ = nullptr;
  tsl::robin_map<std::uint64_t, std::uint32_t> met_;  // how many of a task's waits are over
};

/// Pairs the messages that reach one rank with its receives, which know their turns.
class ReceiveQueue {
 public:
  /// True if its message has come. Otherwise `arrive` will give the task.
  bool post(TaskId id, const Task& receive, std::int64_t iteration) {
    const std::uint64_t line = pair_key(receive.peer, receive.line);
    const std::int64_t wanted = iteration * receive.turns + receive.turn;
    if (arrived_[line] > wanted) return true;
    waiting_.emplace(std::pair(line, wanted), id);
    return false;
  }
  /// `peer` is counted as in `Task`.
  std::optional<TaskId> arrive(std::uint32_t peer, std::uint32_t tag) {
    const std::uint64_t line = pair_key(peer, tag);
    const auto waiter = waiting_.extract({line, arrived_[line]++});
    return waiter ? std::optional(waiter.mapped()) : std::nullopt;
  }

 private:
  tsl::robin_map<std::uint64_t, std::int64_t> arrived_;
  std::map<std::pair<std::uint64_t, std::int64_t>, TaskId> waiting_;
};

}  // namespace weft
