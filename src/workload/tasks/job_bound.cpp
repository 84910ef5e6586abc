// The earliest that a job of tasks can end, from a dry run in which everything takes its least
// time.
#include <algorithm>

#include "core/limits.hpp"
#include "workload/tasks/collective_bound.hpp"
#include "workload/tasks/dry_run.hpp"
#include "workload/tasks/task_job.hpp"

namespace weft {
namespace {

/// Leaving ranks out of the dry run only drops waits, so the bound stays true.
std::size_t ranks_per_graph(const TaskPlan& plan) {
  constexpr std::size_t kMostTasks = 250'000;
  std::size_t tasks = 1;
  for (const TaskGraph& graph : plan.graphs) tasks += graph.tasks().size();
  std::size_t ranks = std::max<std::size_t>(kMostTasks / tasks, 1);
  // An all-to-all's time shows only where its whole group takes part, as the ranks share their
  // NICs.
  constexpr std::size_t kMostForAGroup = 10'000'000;
  for (const TaskId id : plan.graphs[0].collectives()) {
    const Task& task = plan.graphs[0].tasks()[id];
    const std::vector<Rank>& group = plan.families[task.line].groups[0];
    const std::size_t span = group.back() - group.front() + 1;
    if (task.operation != Operation::all_to_all || span * tasks > kMostForAGroup) continue;
    ranks = std::max(ranks, span);
  }
  return ranks;
}

/// Without a network, messages and collectives take no time, and a collective waits for nobody.
class EarliestEnd final : public DryRun {
 public:
  EarliestEnd(const TaskJob& job, const IdealNetwork* network)
      : DryRun(job.plan(), network == nullptr ? 1 : ranks_per_graph(job.plan())),
        job_(job),
        network_(network),
        pause_(job.repetition().compute),
        times_(ranks().size()) {}

  Time after(std::int64_t iterations) {
    std::vector<double> least_each;
    for (const Rank rank : ranks()) least_each.push_back(pause_.real() + add_up_work(rank));
    const double growth = run_until_steady(iterations, std::ranges::max(least_each));
    const auto all = static_cast<double>(iterations);
    const auto left = static_cast<double>(iterations - iteration_);
    double end = 0;
    for (std::size_t index = 0; index < times_.size(); ++index) {
      const double each = least_each[index];
      end = std::max({end, each * all, times_[index].real() + std::max(each, growth) * left});
    }
    for (const auto& [host, busy] : nics_) {
      end = std::max(end, (pause_ - network_->overlap(host)).real() +
                              std::max(busy.sending, busy.receiving) * all);
    }
    constexpr double kRounding = 1 - 0x1p-50;
    return Time(static_cast<std::int64_t>(
        std::min(end < 0x1p52 ? end : end * kRounding, limits::kHorizon.real())));
  }

 private:
  struct NicTime {
    double sending = 0;
    double receiving = 0;
  };
  struct GroupBound {
    std::vector<Rank> senders;  ///< its ranks that take part, counted within it
    std::vector<MemberBound> members;
  };
  /// A collective that only some of its ranks have started.
  struct Call {
    struct Member {
      TaskId task = 0;
      Time end;
      std::uint32_t waits = 0;
    };
    std::vector<Member> members;
    std::size_t started = 0;
    Time common_end;
  };

  /// Once every rank has moved on by some time in so many iterations, each further stretch of as
  /// many moves them all on by at least that. Gives it for one iteration of those that are left.
  double run_until_steady(std::int64_t iterations, double known_growth) {
    constexpr std::int64_t kEnoughTasks = 100'000;
    constexpr std::int64_t kMostTasks = 2'000'000;
    constexpr double kSteady = 1.0001;
    while (true) {
      const std::int64_t stretch = std::min(std::max<std::int64_t>(iteration_, 1), iterations);
      std::vector<Time> growth = times_;
      run_iterations(std::min(stretch, iterations - iteration_));
      if (iteration_ == iterations) return 0;
      std::ranges::transform(times_, growth, growth.begin(), std::minus());
      const double least = std::ranges::min(growth).real() / static_cast<double>(stretch);
      const double most = std::ranges::max(growth).real() / static_cast<double>(stretch);
      const bool is_steady = most <= std::max(least, known_growth) * kSteady;
      if (tasks_ * iteration_ < (is_steady ? kEnoughTasks : kMostTasks)) continue;
      run_iterations((iterations - iteration_) % stretch);
      return least;
    }
  }

  void run_iterations(std::int64_t count) {
    for (; count > 0; --count, ++iteration_) {
      for (Time& time : times_) time += pause_;
      times_ = run(times_);
    }
  }

  /// Adds one iteration's bytes to the NICs. Gives the time of the rank's busiest processor or
  /// family of groups, each of which does one thing at a time.
  double add_up_work(Rank rank) {
    const HostId host = job_.hosts()[rank];
    std::map<std::pair<Task::Kind, std::uint32_t>, double> busy;
    double most = 0;
    tasks_ += std::ssize(plan().graph(rank).tasks()) + 1;
    for (const Task& task : plan().graph(rank).tasks()) {
      if (task.kind == Task::Kind::compute) {
        most = std::max(most, busy[{task.kind, task.line}] += task.duration.real());
      } else if (const GroupBound* group = bound_of(rank, task)) {
        const MemberBound& own = group->members[job_.membership(rank, task.line).rank];
        most = std::max(most, busy[{task.kind, task.line}] += own.alone.real() * task.repeats);
        nic_of(host).sending += network_->on_links(host, own.sent).real();
        nic_of(host).receiving += network_->on_links(host, own.received).real();
      } else if (task.kind == Task::Kind::send && network_ != nullptr) {
        const HostId to = job_.hosts()[plan().peer_of(rank, task)];
        if (host == to || network_->over_nvlink(host, to)) continue;
        const HostId sender = job_.handover(host, to, task.size).nic;
        nic_of(sender).sending += network_->occupancy(sender, task.size).real();
        nic_of(to).receiving += network_->occupancy(to, task.size).real();
      }
    }
    return most;
  }

  NicTime& nic_of(HostId host) { return nics_[network_->nic_of(host)]; }

  const std::vector<Rank>& group_of(Rank rank, const Task& collective) const {
    return plan().families[collective.line].groups[job_.membership(rank, collective.line).group];
  }

  /// Null unless it is a collective that takes time.
  const GroupBound* bound_of(Rank rank, const Task& task) {
    if (network_ == nullptr || task.kind != Task::Kind::collective) return nullptr;
    const Procedure* procedure = job_.procedure(rank, task);
    if (procedure == nullptr) return nullptr;
    GroupBound& bound = bounds_[procedure];
    if (!bound.senders.empty()) return &bound;
    const std::vector<Rank>& group = group_of(rank, task);
    for (Rank member = 0; member < group.size(); ++member) {
      if (takes_part(group[member])) bound.senders.push_back(member);
    }
    bound.members = bound_collective(*procedure, *network_, bound.senders);
    return &bound;
  }

  void start(Rank rank, TaskId id, const Task& task) override {
    if (task.kind == Task::Kind::send) return send(rank, id, task);
    if (const GroupBound* bound = bound_of(rank, task)) return join(rank, id, task, *bound);
    if (task.kind == Task::Kind::collective || !takes_part(plan().peer_of(rank, task)) ||
        receives_[rank].post(id, task, iteration_)) {
      finish_after({}, rank, id);
    }
  }

  void send(Rank rank, TaskId id, const Task& task) {
    const HostId from = job_.hosts()[rank];
    const HostId to = job_.hosts()[plan().peer_of(rank, task)];
    Time arrival;
    Time reply;
    if (network_ != nullptr && from != to) {
      const Handover how = job_.handover(from, to, task.size);
      arrival = how.delay + network_->one_way(how.nic, to, task.size);
      if (how.nic != from) arrival += network_->one_way(from, how.nic, task.size);
      reply = network_->reply(how.nic, to);
    }
    arrive_after(arrival, rank, task);
    finish_after(arrival + reply, rank, id);
  }

  void arrive(Rank rank, Rank from, std::uint32_t tag) override {
    if (const auto task = receives_[rank].arrive(plan().offset(rank, from), tag)) {
      finish_after({}, rank, *task);
    }
  }

  /// A rank's part ends once it, and every rank that holds it up, has started and taken its time.
  void join(Rank rank, TaskId id, const Task& task, const GroupBound& bound) {
    const TaskJob::Membership& own = job_.membership(rank, task.line);
    const std::vector<Rank>& group = group_of(rank, task);
    const bool synchronizes =
        CollectiveSpec{.operation = task.operation, .size = {}}.synchronizes();
    const std::pair key(own.communicator, calls_made_[pair_key(rank, task.line)]++);
    Call& call = calls_[key];
    if (call.started++ == 0) {
      for (const MemberBound& member : bound.members) {
        call.members.push_back(
            {0, now() + member.receiving, member.waits + (synchronizes ? 2 : 1)});
      }
    }
    const auto end_wait = [&](Rank index, Time at) {
      Call::Member& member = call.members[index];
      member.end = std::max(member.end, at);
      if (--member.waits > 0) return;
      const Time again = bound.members[index].alone * (task.repeats - 1);
      finish_after(member.end - now() + again, group[index], member.task);
    };
    const MemberBound& member = bound.members[own.rank];
    call.members[own.rank].task = id;
    call.common_end = std::max(call.common_end, now() + member.to_all);
    end_wait(own.rank, now() + member.alone);
    for (const MemberBound::Wait& wait : member.holds_up) end_wait(wait.rank, now() + wait.time);
    if (call.started < bound.senders.size()) return;
    if (synchronizes) {
      for (const Rank index : bound.senders) end_wait(index, call.common_end);
    }
    calls_.erase(key);
  }

  const TaskJob& job_;
  const IdealNetwork* network_;
  Time pause_;
  std::vector<Time> times_;  // at which the ranks have ended the iterations so far
  std::int64_t iteration_ = 0;
  std::int64_t tasks_ = 0;          // in one iteration
  std::map<HostId, NicTime> nics_;  // the same
  std::map<const Procedure*, GroupBound> bounds_;
  std::map<Rank, ReceiveQueue> receives_;
  tsl::robin_map<std::uint64_t, std::int64_t> calls_made_;        // by rank and family
  std::map<std::pair<std::uint32_t, std::int64_t>, Call> calls_;  // by communicator and number
};

}  // namespace

Time TaskJob::ideal(const IdealNetwork& network, std::int64_t iterations) const {
  return EarliestEnd(*this, &network).after(iterations);
}

Time time_without_network(const TaskJob& job, std::int64_t iterations) {
  return EarliestEnd(job, nullptr).after(iterations);
}

}  // namespace weft
