// A job as graphs of computations, messages and collectives that wait for each other.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "workload/program.hpp"
#include "workload/schedule.hpp"

namespace weft {

using TaskId = std::uint32_t;

/// One thing that a rank does.
struct Task {
  enum class Kind : std::uint8_t { compute, send, receive, collective };
  static constexpr std::uint32_t kAny = ~0U;

  Kind kind = Kind::compute;
  Operation operation = Operation::all_reduce;
  /// A message's other end, counted onwards from this rank so that ranks can share a graph. Or a
  /// collective's root, counted within its group.
  std::uint32_t peer = 0;
  /// A computation's processor, a message's tag, or a collective's family of groups.
  std::uint32_t line = 0;
  /// A receive takes this one of the `turns` messages that its peer and tag have in an iteration.
  /// Of a collective, its job numbers the different calls here.
  std::uint32_t turn = 0;
  std::uint32_t turns = 0;
  Time duration = {};
  Bytes size = {};
  /// So many calls of a collective follow each other, in a group that shares NVLink.
  std::uint32_t repeats = 1;

  static Task computation(Time duration, std::uint32_t processor = 0) {
    return {.line = processor, .duration = duration};
  }
  static Task message(Kind kind, std::uint32_t peer, std::uint32_t tag, Bytes size) {
    return {.kind = kind, .peer = peer, .line = tag, .size = size};
  }
  static Task collective(Operation operation, std::uint32_t family, Bytes size, Rank root = 0) {
    return {Kind::collective, operation, root, family, 0, 0, {}, size};
  }
};

/// What a rank does in one iteration, and what waits for what.
class TaskGraph {
 public:
  struct Edge {
    TaskId before = 0;
    TaskId after = 0;
    bool on_start = false;  ///< it waits only until `before` has started

    bool operator==(const Edge&) const = default;
  };

  TaskId add(const Task& task);
  /// Adds a task that waits for `before`, if that is given.
  TaskId add_after(std::optional<TaskId> before, const Task& task);
  void add_edge(const Edge& edge) { edges_.push_back(edge); }

  /// Ends the building. The collectives of a family will run one at a time, in the order of their
  /// numbers as far as the edges allow. Gives a task that waits for itself, if there is one.
  std::optional<TaskId> seal();

  std::span<Task> tasks() { return tasks_; }
  std::span<const Task> tasks() const { return tasks_; }
  std::span<const Edge> edges_from(TaskId task) const {
    return {edges_.data() + first_edge_[task], edges_.data() + first_edge_[task + 1]};
  }
  std::uint32_t waits(TaskId task) const { return waits_[task]; }
  const std::vector<TaskId>& roots() const { return roots_; }
  /// In the order in which they run.
  const std::vector<TaskId>& collectives() const { return collectives_; }

 private:
  void index_edges();
  TaskId find_in_circle(const std::vector<std::uint32_t>& waits) const;

  std::vector<Task> tasks_;
  std::vector<Edge> edges_;
  std::vector<std::uint32_t> first_edge_;
  std::vector<std::uint32_t> waits_;
  std::vector<TaskId> roots_;
  std::vector<TaskId> collectives_;
};

/// Groups that share no rank and run the same collectives, such as all tensor-parallel groups.
struct GroupFamily {
  std::string name;
  std::vector<std::vector<Rank>> groups;

  /// Groups of `size` ranks that lie `stride` apart, over all of `ranks`.
  static GroupFamily strided(std::string name, Rank ranks, Rank size, Rank stride);
};

/// A whole job as tasks.
struct TaskPlan {
  std::vector<TaskGraph> graphs;
  std::vector<std::uint32_t> graph_of;  ///< for each rank
  std::vector<GroupFamily> families;

  Rank ranks() const { return static_cast<Rank>(graph_of.size()); }
  const TaskGraph& graph(Rank rank) const { return graphs[graph_of[rank]]; }
  Rank peer_of(Rank rank, const Task& message) const { return (rank + message.peer) % ranks(); }
  /// As `Task::peer` counts it.
  std::uint32_t offset(Rank from, Rank to) const { return (to + ranks() - from) % ranks(); }
};

}  // namespace weft
