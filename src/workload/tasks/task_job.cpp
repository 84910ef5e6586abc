#include "workload/tasks/task_job.hpp"

#include <algorithm>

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
        memberships_[pair_key(rank, family)] = {static_cast<std::uint32_t>(layouts_[family].size()),
                                                communicators, static_cast<Rank>(members.size())};
        members.push_back(hosts_[rank]);
      }
      layouts_[family].emplace_back(std::move(members), settings_.servers);
      ++communicators;
    }
  }
  std::map<CallKey, std::uint32_t> numbers;
  for (TaskGraph& graph : plan_.graphs) {
    for (const TaskId id : graph.collectives()) {
      Task& task = graph.tasks()[id];
      const auto [entry, is_new] = numbers.try_emplace(key_of(task), numbers.size());
      task.turn = entry->second;
      if (!is_new) continue;
      prepare(task, procedures_[key_of(task)]);
      calls_.push_back(&procedures_[key_of(task)]);
    }
  }
  volume_ = add_up_volume();
}

Handover TaskJob::handover(HostId from, HostId to, Bytes size) const {
  const Servers& servers = settings_.servers;
  const HostId on_rail = servers.on_rail_of(from, to);
  const bool by_pxn =
      settings_.pxn && !servers.share_nvlink(from, to) && rank_of_.contains(mix(on_rail));
  return send_handover(settings_, by_pxn ? on_rail : from, size);
}

void TaskJob::prepare(const Task& collective, std::vector<Procedure>& by_group) const {
  const std::vector<Layout>& layouts = layouts_[collective.line];
  if (layouts[0].ranks() == 1) return;
  CollectiveSpec spec{collective.operation, layouts[0].ranks(), collective.size, collective.peer};
  const std::int64_t pieces = spec.is_in_pieces() ? spec.ranks : 1;
  spec.size = std::max(spec.size / pieces, 1_B) * pieces;
  by_group.reserve(layouts.size());
  for (const Layout& layout : layouts) {
    by_group.emplace_back(layout, collective.line, spec, settings_);
  }
}

}  // namespace weft
