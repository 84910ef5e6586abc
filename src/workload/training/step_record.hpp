// Reads from the times at which a step's tasks ended what each stage did, and what the step waited
// for.
#pragma once

#include <map>

#include "workload/training/stage_tasks.hpp"

namespace weft {

/// By `StepPart`.
using StepTimes = std::array<Time, kStepParts>;

constexpr Time& time_in(StepTimes& times, StepPart part) {
  return times.at(static_cast<std::size_t>(part));
}

/// A stretch in which a stage computed, or waited for one kind of communication.
struct StepSpan {
  TaskLabel label;
  Time start;
  Time end;
};

class StepRecord {
 public:
  /// `ends` has the tasks of each stage.
  StepRecord(const TaskPlan& plan, std::span<const std::vector<TaskLabel>> labels,
             std::vector<std::vector<Time>> ends);

  Time end() const { return ends_[last_.stage][last_.task]; }
  /// Along the chain of tasks, through all stages, each of which held up the next.
  StepTimes critical_path() const;
  /// Without gaps and in order. Its times count from when the first stage began.
  std::vector<StepSpan> spans_of(Rank stage) const;

 private:
  struct Place {
    Rank stage = 0;
    TaskId task = 0;
  };

  Time start_of(const Place& place) const {
    return ends_[place.stage][held_by_[place.stage][place.task]];
  }
  TaskId last_task(Rank stage) const;
  Place sender_of(const Place& receive) const;

  const TaskPlan& plan_;
  std::span<const std::vector<TaskLabel>> labels_;
  std::vector<std::vector<Time>> ends_;
  std::vector<std::vector<TaskId>> held_by_;  // of the tasks that each waited for, the last to end
  std::map<std::tuple<Rank, std::uint32_t, std::uint32_t>, std::vector<TaskId>>
      sends_;  // by stage, peer and tag
  Place last_;
};

}  // namespace weft
