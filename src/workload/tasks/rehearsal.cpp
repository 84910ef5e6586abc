#include "workload/tasks/rehearsal.hpp"

#include "core/limits.hpp"

namespace weft {

Rehearsal::Rehearsal(const TaskPlan& plan, const std::vector<Rank>& cast)
    : plan_(plan), cast_(cast) {
  for (const Rank rank : cast) {
    player_of_[rank] = progress_.size();
    progress_.emplace_back(plan.graph(rank));
  }
}

void Rehearsal::add(Time delay, Event event) {
  event.at = std::min(now_ + delay, limits::kHorizon);
  event.order = added_++;
  events_.push(event);
}

void Rehearsal::finish_after(Time delay, Rank rank, TaskId task) {
  add(delay, {{}, 0, Event::What::finish, rank, task});
}

void Rehearsal::arrive_after(Time delay, Rank from, const Task& send) {
  const Rank to = plan_.peer_of(from, send);
  if (player_of_.contains(to)) add(delay, {{}, 0, Event::What::arrive, to, send.line, from});
}

std::vector<Time> Rehearsal::play(const std::vector<Time>& starts) {
  now_ = {};
  for (std::size_t player = 0; player < cast_.size(); ++player) {
    add(starts[player], {{}, 0, Event::What::begin, cast_[player]});
  }
  std::vector<Time> ends(cast_.size(), kNever);
  while (!events_.empty()) {
    const Event event = events_.top();
    events_.pop();
    now_ = event.at;
    if (event.what == Event::What::arrive) {
      arrive(event.rank, event.from, event.number);
      continue;
    }
    const std::size_t player = player_of_.at(event.rank);
    TaskProgress& progress = progress_[player];
    if (event.what == Event::What::begin) {
      progress.begin_iteration();
    } else {
      progress.finish(event.number);
    }
    if (progress.is_done()) ends[player] = now_;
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
