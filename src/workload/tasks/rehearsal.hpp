#pragma once

#include <queue>

#include "workload/tasks/progress.hpp"

namespace weft {

/// Plays one iteration of a plan with no network, in the order of time. Subclasses say how long
/// things take and which receive gets which message.
class Rehearsal {
 public:
  /// Only `cast` plays. What it sends to other ranks is dropped.
  Rehearsal(const TaskPlan& plan, const std::vector<Rank>& cast);
  virtual ~Rehearsal() = default;

  /// From each player's start to its end, or to kNever where it is stuck. In the order of `cast`.
  std::vector<Time> play(const std::vector<Time>& starts);

 protected:
  const TaskPlan& plan() const { return plan_; }
  void finish_after(Time delay, Rank rank, TaskId task);
  void arrive_after(Time delay, Rank from, const Task& send);

 private:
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
  std::vector<Rank> cast_;
  std::map<Rank, std::size_t> player_of_;
  std::vector<TaskProgress> progress_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  std::uint64_t added_ = 0;
  Time now_;
};

}  // namespace weft
