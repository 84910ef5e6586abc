#include "workload/training/step_record.hpp"

#include <algorithm>

namespace weft {

StepRecord::StepRecord(const TaskPlan& plan, std::span<const std::vector<TaskLabel>> labels,
                       std::vector<std::vector<Time>> ends)
    : plan_(plan), labels_(labels), ends_(std::move(ends)) {
  for (Rank stage = 0; stage < ends_.size(); ++stage) {
    const TaskGraph& graph = plan.graphs[stage];
    const std::span<const Time> own = ends_[stage];
    std::vector<TaskId>& held_by = held_by_.emplace_back(own.size());
    for (TaskId id = 0; id < own.size(); ++id) {
      for (const TaskGraph::Edge& edge : graph.edges_from(id)) {
        if (own[id] >= own[held_by[edge.after]]) held_by[edge.after] = id;
      }
      const Task& task = graph.tasks()[id];
      if (task.kind == Task::Kind::send) sends_[{stage, task.peer, task.line}].push_back(id);
    }
    if (own[last_task(stage)] >= end()) last_ = {stage, last_task(stage)};
  }
}

TaskId StepRecord::last_task(Rank stage) const {
  const std::span<const Time> own = ends_[stage];
  return static_cast<TaskId>(own.rend() - std::max_element(own.rbegin(), own.rend()) - 1);
}

StepRecord::Place StepRecord::sender_of(const Place& receive) const {
  const Task& task = plan_.graphs[receive.stage].tasks()[receive.task];
  const auto stages = static_cast<Rank>(ends_.size());
  const Rank stage = (receive.stage + task.peer / (plan_.ranks() / stages)) % stages;
  return {stage, sends_.at({stage, plan_.ranks() - task.peer, task.line})[task.turn]};
}

StepTimes StepRecord::critical_path() const {
  StepTimes times = {};
  for (Place at = last_; at.task > 0;) {
    Place from = at;
    // A stage that waits for a message before it has even been sent waits for the sender.
    if (plan_.graphs[at.stage].tasks()[at.task].kind == Task::Kind::receive &&
        start_of(sender_of(at)) > start_of(at)) {
      from = sender_of(at);
    }
    time_in(times, labels_[at.stage][at.task].part) += ends_[at.stage][at.task] - start_of(from);
    at = {from.stage, held_by_[from.stage][from.task]};
  }
  return times;
}

std::vector<StepSpan> StepRecord::spans_of(Rank stage) const {
  const Time origin = ends_[0][0];
  std::vector<StepSpan> spans;
  for (TaskId id = last_task(stage); id > 0; id = held_by_[stage][id]) {
    const StepSpan span{labels_[stage][id], std::max(start_of({stage, id}) - origin, Time{}),
                        ends_[stage][id] - origin};
    if (span.end > span.start) spans.push_back(span);
  }
  std::ranges::reverse(spans);
  return spans;
}

}  // namespace weft
