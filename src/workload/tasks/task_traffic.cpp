// What a job of tasks will send, for the checks of a scenario and the estimate of its run.
#include <algorithm>
#include <set>

#include "workload/tasks/task_job.hpp"

namespace weft {
namespace {

/// How many messages of each size a graph sends to other ranks, by their peer and tag.
using TaggedSends = std::map<std::pair<Rank, std::uint32_t>, std::map<Bytes, double>>;

TaggedSends tagged_sends(const TaskGraph& graph) {
  TaggedSends sends;
  for (const Task& task : graph.tasks()) {
    if (task.kind == Task::Kind::send && task.peer != 0) ++sends[{task.peer, task.line}][task.size];
  }
  return sends;
}

/// Calls `visit(from, to, counts by size)` for each connection that is not a collective's. One that
/// a neighbour's NIC sends on counts as two.
template <class Visit>
void for_each_tagged(const TaskJob& job, Visit visit) {
  const TaskPlan& plan = job.plan();
  TaggedSends sends;
  for (Rank rank = 0; rank < plan.ranks(); ++rank) {
    if (rank == 0 || plan.graph_of[rank] != plan.graph_of[rank - 1]) {
      sends = tagged_sends(plan.graph(rank));
    }
    for (const auto& [key, counts] : sends) {
      const HostId from = job.hosts()[rank];
      const HostId to = job.hosts()[(rank + key.first) % plan.ranks()];
      const HostId nic = job.handover(from, to, 0_B).nic;
      if (nic != from) visit(from, nic, counts);
      visit(nic, to, counts);
    }
  }
}

/// Calls `visit(from, to)` for each of a collective's connections.
template <class Visit>
void for_each_connection(const Procedure& procedure, Visit visit) {
  for (Rank rank = 0; rank < procedure.spec().ranks; ++rank) {
    for (const ConnectionTraffic& traffic : procedure.schedule().connections(rank)) {
      visit(rank, traffic.peer);
    }
  }
}

struct SampledSend {
  std::size_t group = 0;
  Rank from = 0;
  Rank to = 0;
  Bytes size;
  double count = 1;  ///< the sends that it stands for
};

/// About `wanted` of the groups' sends, of which there may be billions, or all if they are few.
std::vector<SampledSend> sample_sends(std::span<const Procedure> groups, std::size_t wanted) {
  const Rank ranks = groups[0].spec().ranks;
  std::vector<SampledSend> sends;
  const auto take = [&](std::size_t group, Rank rank, std::uint32_t sequence, std::int64_t index,
                        double count) {
    if (const auto send = groups[group].schedule().step(rank, sequence, index).send) {
      sends.push_back({group, rank, send->peer, send->extent.size, count});
    }
  };
  double all_steps = 0;
  for (const Procedure& group : groups) {
    const Schedule& schedule = group.schedule();
    all_steps += static_cast<double>(schedule.steps(0)) * schedule.sequences() * ranks;
  }
  if (all_steps <= 4 * static_cast<double>(wanted)) {
    for (std::size_t member = 0; member < groups.size() * ranks; ++member) {
      const Schedule& schedule = groups[member / ranks].schedule();
      for (std::uint32_t sequence = 0; sequence < schedule.sequences(); ++sequence) {
        for (std::int64_t index = 0; index < schedule.steps(sequence); ++index) {
          take(member / ranks, static_cast<Rank>(member % ranks), sequence, index, 1);
        }
      }
    }
    return sends;
  }
  // In a gather, only one step in twice the ranks sends.
  const std::size_t most_draws = std::min<std::size_t>(wanted * 4 * ranks, 1 << 23);
  Random random;
  std::size_t draws = 0;
  for (; sends.size() < wanted && draws < most_draws; ++draws) {
    const std::size_t group = random.below(groups.size());
    const Schedule& schedule = groups[group].schedule();
    const Rank rank = random.below(ranks);
    const std::uint32_t sequence = random.below(schedule.sequences());
    const auto length = static_cast<double>(schedule.steps(sequence));
    if (length == 0) continue;
    take(group, rank, sequence, static_cast<std::int64_t>(random.uniform() * length),
         length * schedule.sequences());
  }
  const double share = static_cast<double>(groups.size()) * ranks / static_cast<double>(draws);
  for (SampledSend& send : sends) send.count *= share;
  return sends;
}

/// The most that one of a collective's connections has unacknowledged.
Bytes usual_burst(const Procedure& procedure) {
  double bytes = 0;
  double messages = 0;
  for (const SampledSend& send : sample_sends({&procedure, 1}, 64)) {
    bytes += send.size.real() * send.count;
    messages += send.count;
  }
  if (messages == 0) return 0_B;
  double connections = 0;
  for_each_connection(procedure, [&connections](Rank, Rank) { ++connections; });
  // In a ring each rank waits for a message before it sends its next. A pipeline's source does not.
  const auto takes_turns = [&schedule = procedure.schedule()](Rank rank) {
    return schedule.step(rank, 0, 0).send && schedule.step(rank, 0, schedule.steps(0) - 1).receive;
  };
  const bool is_ring = takes_turns(0) && takes_turns(procedure.spec().ranks - 1);
  const double window = is_ring ? 1 : static_cast<double>(procedure.window());
  return (1_B).scaled(std::min(bytes / connections, bytes / messages * window));
}

}  // namespace

Volume TaskJob::add_up_volume() const {
  Volume volume;
  const double rotation = settings_.rotation;
  std::vector<double> copies(plan_.graphs.size());
  for (const std::uint32_t graph : plan_.graph_of) ++copies[graph];
  for (std::size_t index = 0; index < copies.size(); ++index) {
    const TaskGraph& graph = plan_.graphs[index];
    double bytes = 0;
    double tags = 0;
    for (const auto& [key, counts] : tagged_sends(graph)) {
      tags = std::max(tags, key.second + 1.0);
      volume.connections += copies[index] * rotation;
      for (const auto& [size, count] : counts) bytes += size.real() * count;
    }
    double held = bytes;
    std::map<std::uint32_t, double> buffers;  // a family runs one collective at a time
    for (const TaskId id : graph.collectives()) {
      const std::vector<Procedure>& by_group = procedures_.at(key_of(graph.tasks()[id]));
      if (by_group.empty()) continue;
      const CollectiveSpec& spec = by_group[0].spec();
      bytes +=
          spec.size.real() * spec.bus_factor() * settings_.hop_share * graph.tasks()[id].repeats;
      double& buffer = buffers[graph.tasks()[id].line];
      buffer = std::max(buffer, spec.buffer_size().real());
    }
    for (const auto& buffer : buffers) held += buffer.second;
    volume.bytes += copies[index] * bytes;
    volume.tasks += static_cast<double>(graph.tasks().size());
    volume.tasks_run += copies[index] * static_cast<double>(graph.tasks().size());
    volume.verify_memory += 2 * copies[index] * held;
    const auto families = static_cast<double>(plan_.families.size());
    volume.streams =
        std::max(volume.streams, (tags + families * kStreamsPerCommunicator) * rotation);
  }
  // A group's last rank stands for them all: its first may be a root.
  std::map<const Layout*, double> connections;
  for_each_pattern([&](const Procedure& procedure) {
    const Rank ranks = procedure.spec().ranks;
    const auto each = static_cast<double>(procedure.schedule().connections(ranks - 1).size());
    double& most = connections[&procedure.layout()];
    most = std::max(most, std::max(each, 1.0) * ranks * rotation);
  });
  for (const auto& group : connections) volume.connections += group.second;
  return volume;
}

BandwidthBasis TaskJob::bandwidth_basis() const {
  return {Bytes(static_cast<std::int64_t>(volume_.bytes / plan_.ranks()))};
}

void TaskJob::for_each_procedure(const std::function<void(const Procedure&)>& visit) const {
  for (const auto& call : procedures_) std::ranges::for_each(call.second, visit);
}

void TaskJob::for_each_pattern(const std::function<void(const Procedure&)>& visit) const {
  std::set<std::pair<const Layout*, decltype(std::declval<Procedure>().pattern())>> seen;
  for_each_procedure([&](const Procedure& procedure) {
    if (seen.emplace(&procedure.layout(), procedure.pattern()).second) visit(procedure);
  });
}

void TaskJob::for_each_nvlink_user(const Servers& servers, const NvlinkVisitor& visit) const {
  for_each_pattern([&visit](const Procedure& procedure) {
    const Layout& layout = procedure.layout();
    for (Rank rank = 0; rank < layout.ranks(); ++rank) {
      if (layout.gpus_in(layout.server_of(rank)) > 1) visit(layout.host(rank), &layout);
    }
  });
  for_each_tagged(*this, [&](HostId from, HostId to, const auto&) {
    if (!servers.share_nvlink(from, to)) return;
    visit(from, this);
    visit(to, this);
  });
}

void TaskJob::for_each_pair(const std::function<void(HostId, HostId)>& visit) const {
  for_each_pattern([&visit](const Procedure& procedure) {
    for_each_connection(procedure, [&, &layout = procedure.layout()](Rank from, Rank to) {
      const HostId nic = procedure.handover(from, to, 0_B).nic;
      if (nic != layout.host(from)) visit(layout.host(from), nic);
      visit(nic, layout.host(to));
    });
  });
  for_each_tagged(*this, [&visit](HostId from, HostId to, const auto&) { visit(from, to); });
}

void TaskJob::for_each_message(const std::function<void(const Messages&)>& visit) const {
  for_each_tagged(*this, [&visit](HostId from, HostId to, const auto& counts) {
    for (const auto& [size, count] : counts) visit({from, to, size, count});
  });
  // How often each group runs each collective, as its first rank's graph tells.
  std::vector<std::map<CallKey, double>> calls(plan_.graphs.size());
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const TaskGraph& graph = plan_.graphs[index];
    for (const TaskId task : graph.collectives()) {
      calls[index][key_of(graph.tasks()[task])] += graph.tasks()[task].repeats;
    }
  }
  constexpr std::size_t kSampledSends = 4096;  // enough to know their total to about 2%
  // A server's GPUs pass a ring's message on among them before one sends it to the network.
  const std::size_t wanted = std::max<std::size_t>(
      kSampledSends * settings_.servers.domain / std::max<std::size_t>(procedures_.size(), 1), 512);
  for (const auto& [key, by_group] : procedures_) {
    if (by_group.empty()) continue;
    const GroupFamily& family = plan_.families[std::get<0>(key)];
    for (const SampledSend& send : sample_sends(by_group, wanted)) {
      const Procedure& procedure = by_group[send.group];
      const Handover how = procedure.handover(send.from, send.to, send.size);
      const double times = calls[plan_.graph_of[family.groups[send.group][0]]][key];
      visit({how.nic, procedure.layout().host(send.to), how.on_wire, send.count * times});
    }
  }
}

void TaskJob::for_each_burst(const std::function<void(const Burst&)>& visit) const {
  for_each_tagged(*this, [&](HostId from, HostId to, const auto& counts) {
    double messages = 0;
    for (const auto& entry : counts) messages += entry.second;
    visit({from, to, counts.rbegin()->first,
           static_cast<std::uint32_t>(std::min<double>(messages, settings_.rotation))});
  });
  // A group runs one collective at a time, and that with the most connections stands for them all.
  const auto weight = [](const Procedure& procedure) {
    const Schedule& schedule = procedure.schedule();
    return std::pair(schedule.connections(0).size() + schedule.connections(1).size(),
                     procedure.spec().size);
  };
  std::map<std::pair<std::uint32_t, std::size_t>, const Procedure*> heaviest;
  for (const auto& [key, by_group] : procedures_) {
    for (std::size_t group = 0; group < by_group.size(); ++group) {
      const Procedure*& chosen = heaviest[{std::get<0>(key), group}];
      if (chosen == nullptr || weight(by_group[group]) > weight(*chosen)) chosen = &by_group[group];
    }
  }
  for (const auto& entry : heaviest) {
    const Procedure& procedure = *entry.second;
    const Bytes size = usual_burst(procedure);
    for_each_connection(procedure, [&](Rank from, Rank to) {
      const Handover how = procedure.handover(from, to, size);
      visit({how.nic, procedure.layout().host(to), how.on_wire, settings_.rotation});
    });
  }
}

}  // namespace weft
