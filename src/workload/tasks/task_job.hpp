// A job in which every rank works through a graph of tasks.
#pragma once

#include <tsl/robin_map.h>

#include <map>

#include "workload/nccl/procedure.hpp"
#include "workload/tasks/task_graph.hpp"
#include "workload/workload.hpp"

namespace weft {

class TaskJob : public Workload {
 public:
  /// A rank's part in a family of groups.
  struct Membership {
    std::uint32_t group = 0;         ///< within the family
    std::uint32_t communicator = 0;  ///< within the job
    Rank rank = 0;                   ///< within the group
  };

  /// Its graphs are sealed, and its receives know their turns.
  TaskJob(TaskPlan plan, std::vector<HostId> hosts, const CollectiveSettings& settings,
          const Repetition& repetition);
  TaskJob(const TaskJob&) = delete;
  TaskJob& operator=(const TaskJob&) = delete;

  const std::vector<HostId>& hosts() const override { return hosts_; }
  std::unique_ptr<Program> program(std::size_t rank) const override;
  bool is_collective() const override { return true; }
  bool waits_for_arrivals() const override { return true; }
  bool rotates_queue_pairs() const override { return settings_.rotation > 1; }
  Volume volume() const override { return volume_; }
  BandwidthBasis bandwidth_basis() const override;
  void for_each_pair(const std::function<void(HostId, HostId)>& visit) const override;
  void for_each_message(const std::function<void(const Messages&)>& visit) const override;
  void for_each_burst(const std::function<void(const Burst&)>& visit) const override;
  void for_each_procedure(const std::function<void(const Procedure&)>& visit) const override;
  void for_each_nvlink_user(const Servers& servers, const NvlinkVisitor& visit) const override;
  Time ideal(const IdealNetwork& network, std::int64_t iterations) const override;

  /// Whether the rank's program notes when each of its tasks ends.
  virtual bool keeps_task_ends(Rank /*rank*/) const { return false; }

  const TaskPlan& plan() const { return plan_; }
  const CollectiveSettings& settings() const { return settings_; }
  const Repetition& repetition() const { return repetition_; }
  Rank rank_of(HostId host) const { return rank_of_.at(mix(host)); }
  const Membership& membership(Rank rank, std::uint32_t family) const {
    return memberships_.at(pair_key(rank, family));
  }
  /// How a send that is no part of a collective is handed over.
  Handover handover(HostId from, HostId to, Bytes size) const;
  /// Null in a group of one rank, which has nothing to do.
  const Procedure* procedure(Rank rank, const Task& collective) const {
    return procedure(collective, membership(rank, collective.line));
  }
  const Procedure* procedure(const Task& collective, const Membership& member) const {
    const std::vector<Procedure>& by_group = *calls_[collective.turn];
    return by_group.empty() ? nullptr : &by_group[member.group];
  }

 private:
  using CallKey = std::tuple<std::uint32_t, Operation, Bytes, Rank>;
  static CallKey key_of(const Task& task) {
    return {task.line, task.operation, task.size, task.peer};
  }

  void prepare(const Task& collective, std::vector<Procedure>& by_group) const;
  Volume add_up_volume() const;
  /// One procedure for each pattern of connections in each communicator.
  void for_each_pattern(const std::function<void(const Procedure&)>& visit) const;

  TaskPlan plan_;
  std::vector<HostId> hosts_;
  CollectiveSettings settings_;
  Repetition repetition_;
  tsl::robin_map<std::uint64_t, Rank> rank_of_;
  tsl::robin_map<std::uint64_t, Membership> memberships_;
  std::vector<std::vector<Layout>> layouts_;              // by family and group
  std::map<CallKey, std::vector<Procedure>> procedures_;  // by group
  std::vector<const std::vector<Procedure>*> calls_;      // the same, by `Task::turn`
  Volume volume_;
};

/// A job of one call of the collective, with so much of its data and on the same streams.
std::unique_ptr<Workload> one_call_of(const Procedure& procedure, double share,
                                      const Repetition& repetition);

/// How long the job would take if its messages and collectives took no time.
Time time_without_network(const TaskJob& job, std::int64_t iterations);

}  // namespace weft
