// Runs a plan's tasks in the order of time, without a network. Subclasses say how long things take
// and which receive gets which message.
#pragma once

#include <queue>

#include "workload/tasks/progress.hpp"

namespace weft {

class DryRun {
 public:
  /// Of the ranks that share a graph, only the first so many take part. What they send to the
  /// others is dropped.
  DryRun(const TaskPlan& plan, std::size_t ranks_per_graph);
  virtual ~DryRun() = default;

  /// One iteration, from each rank's start to its end, or to kNever where it is stuck. Both are in
  /// the order of `ranks()`.
  std::vector<Time> run(const std::vector<Time>& starts);

 protected:
  const TaskPlan& plan() const { return plan_; }
  const std::vector<Rank>& ranks() const { return ranks_; }
  bool takes_part(Rank rank) const { return index_of_[rank] != kAbsent; }
  Time now() const { return now_; }
  void finish_after(Time delay, Rank rank, TaskId task);
  void arrive_after(Time delay, Rank from, const Task& send);

 private:
  static constexpr std::size_t kAbsent = ~std::size_t{0};

  struct Event {
    enum class What : std::uint8_t { begin, finish, arrive };

    Time at;
    std::uint64_t order = 0;
    What what = What::begin;
    Rank rank = 0;
    std::uint32_t number = 0;  ///< the task, or the tag
    Rank from = 0;

    auto operator<=>(const Event&) const = default;
  };

  /// Each but a computation, which takes its time and waits for no processor.
  virtual void start(Rank rank, TaskId id, const Task& task) = 0;
  virtual void arrive(Rank rank, Rank from, std::uint32_t tag) = 0;

  void add(Time delay, Event event);

  const TaskPlan& plan_;
  std::vector<Rank> ranks_;
  std::vector<std::size_t> index_of_;
  std::vector<TaskProgress> progress_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  std::uint64_t added_ = 0;
  Time now_;
};

}  // namespace weft
