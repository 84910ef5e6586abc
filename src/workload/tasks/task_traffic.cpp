// What a job of tasks will send, for the estimate of a run.
#include <algorithm>

#include "workload/step_sample.hpp"
#include "workload/tasks/task_job.hpp"

namespace weft {
namespace {

struct LineTraffic {
  Bytes largest;
  double messages = 0;
  std::map<Bytes, double> by_size;
};

/// A graph's own sends, by their peer and tag.
std::map<std::pair<Rank, std::uint32_t>, LineTraffic> lines_of(const TaskGraph& graph) {
  std::map<std::pair<Rank, std::uint32_t>, LineTraffic> lines;
  for (const Task& task : graph.tasks()) {
    if (task.kind != Task::Kind::send || task.peer == 0) continue;
    LineTraffic& line = lines[{task.peer, task.line}];
    line.largest = std::max(line.largest, task.size);
    ++line.messages;
    ++line.by_size[task.size];
  }
  return lines;
}

/// Calls `visit(from, to, line)` for each connection that is not a collective's.
template <class Visit>
void for_each_line(const TaskJob& job, Visit visit) {
  const TaskPlan& plan = job.plan();
  std::map<std::pair<Rank, std::uint32_t>, LineTraffic> lines;
  for (Rank rank = 0; rank < plan.ranks(); ++rank) {
    if (rank == 0 || plan.graph_of[rank] != plan.graph_of[rank - 1]) {
      lines = lines_of(plan.graph(rank));
    }
    for (const auto& [key, line] : lines) {
      visit(job.hosts()[rank], job.hosts()[(rank + key.first) % plan.ranks()], line);
    }
  }
}

void visit_bursts(const Procedure& procedure, std::uint32_t rotation,
                  const std::function<void(const Burst&)>& visit) {
  const Layout& layout = procedure.layout();
  const Steps& steps = procedure.steps();
  double connections = 0;
  for (Rank rank = 0; rank < layout.ranks(); ++rank) {
    connections += static_cast<double>(steps.peers(rank).size());
  }
  const Bytes size =
      usual_burst(steps, layout.ranks(), connections, static_cast<double>(procedure.window()));
  for (Rank rank = 0; rank < layout.ranks(); ++rank) {
    for (const Rank peer : steps.peers(rank)) {
      const Handover how = procedure.handover(rank, peer, size);
      visit({how.nic, layout.host(peer), how.on_wire, rotation});
    }
  }
}

}  // namespace

void TaskJob::for_each_message(const std::function<void(const Messages&)>& visit) const {
  for_each_line(*this, [&visit](HostId from, HostId to, const LineTraffic& line) {
    for (const auto& [size, count] : line.by_size) visit({from, to, size, count});
  });
  // How often each group runs each collective, as its first rank's graph tells.
  std::vector<std::map<CallKey, double>> calls(plan_.graphs.size());
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const TaskGraph& graph = plan_.graphs[index];
    for (const TaskId task : graph.collectives()) ++calls[index][key_of(graph.tasks()[task])];
  }
  // A server's GPUs pass a ring's message on among them before one sends it to the network.
  const std::size_t wanted = std::max<std::size_t>(
      kSampledSends * settings_.servers.gpus / std::max<std::size_t>(procedures_.size(), 1), 512);
  for (const auto& [key, by_group] : procedures_) {
    if (by_group.empty()) continue;
    std::vector<const Steps*> groups;
    std::vector<double> times;
    for (const std::vector<Rank>& group : plan_.families[std::get<0>(key)].groups) {
      times.push_back(calls[plan_.graph_of[group[0]]][key]);
      groups.push_back(&by_group[groups.size()].steps());
    }
    for (const SampledSend& send : sample_sends(groups, by_group[0].spec().ranks, wanted)) {
      const Procedure& procedure = by_group[send.group];
      const Handover how = procedure.handover(send.from, send.to, send.size);
      visit(
          {how.nic, procedure.layout().host(send.to), how.on_wire, send.count * times[send.group]});
    }
  }
}

void TaskJob::for_each_burst(const std::function<void(const Burst&)>& visit) const {
  for_each_line(*this, [&](HostId from, HostId to, const LineTraffic& line) {
    visit({from, to, line.largest,
           static_cast<std::uint32_t>(std::min<double>(line.messages, settings_.rotation))});
  });
  // A group runs one collective at a time, and that with the most connections stands for them all.
  const auto weight = [](const Procedure& procedure) {
    const Steps& steps = procedure.steps();
    return std::pair(steps.peers(0).size() + steps.peers(1).size(), procedure.spec().size);
  };
  std::map<std::pair<std::uint32_t, std::size_t>, const Procedure*> heaviest;
  for (const auto& [key, by_group] : procedures_) {
    for (std::size_t group = 0; group < by_group.size(); ++group) {
      const Procedure*& chosen = heaviest[{std::get<0>(key), group}];
      if (chosen == nullptr || weight(by_group[group]) > weight(*chosen)) chosen = &by_group[group];
    }
  }
  for (const auto& entry : heaviest) visit_bursts(*entry.second, settings_.rotation, visit);
}

}  // namespace weft
