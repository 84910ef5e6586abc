#include "workload/tasks/dry_run.hpp"

#include "core/limits.hpp"

namespace weft {

DryRun::DryRun(const TaskPlan& plan, std::size_t ranks_per_graph)
    : plan_(plan), index_of_(plan.ranks(), kAbsent) {
  std::vector<std::size_t> taken(plan.graphs.size());
  for (Rank rank = 0; rank < plan.ranks(); ++rank) {
    if (taken[plan.graph_of[rank]]++ >= ranks_per_graph) continue;
    index_of_[rank] = ranks_.size();
    ranks_.push_back(rank);
    progress_.emplace_back(plan.graph(rank));
  }
}

void DryRun::add(Time delay, Event event) {
  event.at = std::min(now_ + delay, limits::kHorizon);
  event.order = added_++;
  events_.push(event);
}

void DryRun::finish_after(Time delay, Rank rank, TaskId task) {
  add(delay, {{}, 0, Event::What::finish, rank, task});
}

void DryRun::arrive_after(Time delay, Rank from, const Task& send) {
  const Rank to = plan_.peer_of(from, send);
  if (takes_part(to)) add(delay, {{}, 0, Event::What::arrive, to, send.line, from});
}

std::vector<Time> DryRun::run(const std::vector<Time>& starts) {
  now_ = {};
  for (std::size_t index = 0; index < ranks_.size(); ++index) {
    add(starts[index], {{}, 0, Event::What::begin, ranks_[index]});
  }
  std::vector<Time> ends(ranks_.size(), kNever);
  while (!events_.empty()) {
    const Event event = events_.top();
    events_.pop();
    now_ = event.at;
    if (event.what == Event::What::arrive) {
      arrive(event.rank, event.from, event.number);
      continue;
    }
    const std::size_t index = index_of_[event.rank];
    TaskProgress& progress = progress_[index];
    if (event.what == Event::What::begin) {
      progress.begin_iteration();
    } else {
      progress.finish(event.number);
    }
    if (progress.is_done()) ends[index] = now_;
    while (const std::optional<TaskId> id = progress.start_next()) {
      const Task& task = plan_.graph(event.rank).tasks()[*id];
      if (task.kind == Task::Kind::compute) {
        finish_after(task.duration, event.rank, *id);
      } else {
        start(event.rank, *id, task);
      }
    }
  }
  return ends;
}

}  // namespace weft
