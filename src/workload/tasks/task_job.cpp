#include "workload/tasks/task_job.hpp"

#include <algorithm>
#include <set>

namespace weft {

TaskJob::TaskJob(TaskPlan plan, std::vector<HostId> hosts, const CollectiveSettings& settings,
                 const Repetition& repetition)
    : plan_(std::move(plan)),
      hosts_(std::move(hosts)),
      settings_(settings),
      repetition_(repetition),
      layouts_(plan_.families.size()) {
  for (Rank rank = 0; rank < plan_.ranks(); ++rank) rank_of_[mix(hosts_[rank])] = rank;
  std::uint32_t communicators = 0;
  for (std::uint32_t family = 0; family < plan_.families.size(); ++family) {
    for (const std::vector<Rank>& group : plan_.families[family].groups) {
      std::vector<HostId> members;
      for (const Rank rank : group) {
        seats_[pair_key(rank, family)] = {static_cast<std::uint32_t>(layouts_[family].size()),
                                          communicators, static_cast<Rank>(members.size())};
        members.push_back(hosts_[rank]);
      }
      layouts_[family].emplace_back(std::move(members), settings_.servers);
      ++communicators;
    }
  }
  std::vector<double> copies(plan_.graphs.size());
  std::vector<Rank> examples(plan_.graphs.size());
  for (Rank rank = 0; rank < plan_.ranks(); ++rank) {
    ++copies[plan_.graph_of[rank]];
    examples[plan_.graph_of[rank]] = rank;
  }
  volume_.messages = 1;
  for (std::size_t index = 0; index < plan_.graphs.size(); ++index) {
    const TaskGraph& graph = plan_.graphs[index];
    for (const TaskId task : graph.collectives()) prepare(graph.tasks()[task]);
    add_volume(graph, examples[index], copies[index]);
  }
  // A group's last rank stands for them all: its first may be a root.
  std::map<const Layout*, double> connections;
  for_each_pattern([&](const Procedure& procedure) {
    const Rank ranks = procedure.spec().ranks;
    double& most = connections[&procedure.layout()];
    const auto peers = static_cast<double>(procedure.steps().peers(ranks - 1).size());
    const double added = std::max(std::max(peers, 1.0) * ranks * settings_.rotation - most, 0.0);
    most += added;
    volume_.connections += added;
  });
}

void TaskJob::prepare(const Task& collective) {
  const auto [entry, added] = procedures_.try_emplace(key_of(collective));
  const std::vector<Layout>& layouts = layouts_[collective.line];
  if (!added || layouts[0].ranks() == 1) return;
  CollectiveSpec spec{collective.operation, layouts[0].ranks(), collective.size, collective.peer};
  const std::int64_t pieces = spec.is_in_pieces() ? spec.ranks : 1;
  spec.size = std::max(spec.size / pieces, 1_B) * pieces;
  entry->second.reserve(layouts.size());
  for (const Layout& layout : layouts) entry->second.emplace_back(layout, spec, settings_);
}

const Procedure* TaskJob::procedure(Rank rank, const Task& collective) const {
  const std::vector<Procedure>& by_group = procedures_.at(key_of(collective));
  return by_group.empty() ? nullptr : &by_group[seat(rank, collective.line).group];
}

void TaskJob::add_volume(const TaskGraph& graph, Rank example, double copies) {
  std::set<std::uint64_t> connections;
  std::map<std::uint32_t, double> buffers;  // a family runs one collective at a time
  volume_.tasks += static_cast<double>(graph.tasks().size());
  double held = 0;
  double tags = 0;
  for (const Task& task : graph.tasks()) {
    if (task.kind == Task::Kind::send && task.peer != 0) {
      connections.insert(pair_key(task.peer, task.line));
      tags = std::max(tags, (task.line + 1.0) * settings_.rotation);
      volume_.bytes += copies * task.size.real();
      volume_.messages += copies;
      held += task.size.real();
    } else if (task.kind == Task::Kind::collective && procedure(example, task) != nullptr) {
      const CollectiveSpec& spec = procedure(example, task)->spec();
      volume_.bytes += copies * spec.size.real() * spec.bus_factor();
      volume_.messages += copies * spec.ranks;
      buffers[task.line] = std::max(buffers[task.line], spec.buffer_size().real());
    }
  }
  for (const auto& buffer : buffers) held += buffer.second;
  volume_.connections += copies * static_cast<double>(connections.size()) * settings_.rotation;
  volume_.verify_memory += 2 * copies * held;
  volume_.streams =
      std::max(volume_.streams, tags + static_cast<double>(plan_.families.size()) *
                                           kStreamsPerCommunicator * settings_.rotation);
}

BandwidthBasis TaskJob::bandwidth_basis() const {
  return {Bytes(static_cast<std::int64_t>(volume_.bytes / plan_.ranks()))};
}

void TaskJob::for_each_pattern(const std::function<void(const Procedure&)>& visit) const {
  std::set<std::pair<const Layout*, decltype(std::declval<Procedure>().pattern())>> seen;
  for (const auto& call : procedures_) {
    for (const Procedure& procedure : call.second) {
      if (seen.emplace(&procedure.layout(), procedure.pattern()).second) visit(procedure);
    }
  }
}

void TaskJob::for_each_pair(const std::function<void(HostId, HostId)>& visit) const {
  for_each_pattern([&visit](const Procedure& procedure) {
    const Layout& layout = procedure.layout();
    for (Rank rank = 0; rank < layout.ranks(); ++rank) {
      for (const Rank peer : procedure.steps().peers(rank)) {
        const HostId nic = procedure.handover(rank, peer, 0_B).nic;
        if (nic != layout.host(rank)) visit(layout.host(rank), nic);
        visit(nic, layout.host(peer));
      }
    }
  });
  std::vector<std::set<std::uint32_t>> peers(plan_.graphs.size());
  for (std::size_t index = 0; index < peers.size(); ++index) {
    for (const Task& task : plan_.graphs[index].tasks()) {
      if (task.kind == Task::Kind::send && task.peer != 0) peers[index].insert(task.peer);
    }
  }
  for (Rank rank = 0; rank < plan_.ranks(); ++rank) {
    for (const std::uint32_t peer : peers[plan_.graph_of[rank]]) {
      visit(hosts_[rank], hosts_[(rank + peer) % plan_.ranks()]);
    }
  }
}

}  // namespace weft
