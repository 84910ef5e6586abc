#include "workload/tasks/matching.hpp"

#include <algorithm>
#include <list>
#include <numeric>
#include <set>

#include "core/spelling.hpp"
#include "workload/tasks/dry_run.hpp"

namespace weft {
namespace {

/// One rank's collectives in one family, in their order.
std::vector<TaskId> calls_in(const TaskGraph& graph, std::uint32_t family) {
  std::vector<TaskId> calls;
  for (const TaskId task : graph.collectives()) {
    if (graph.tasks()[task].line == family) calls.push_back(task);
  }
  return calls;
}

/// Checks that a group's ranks all make the same calls, and gives each the largest size that any of
/// them states. Gives the number of calls in which sizes differed.
std::int64_t agree_on_calls(TaskPlan& plan, std::uint32_t family, const std::vector<Rank>& group,
                            const TraceNames& names) {
  std::vector<std::vector<TaskId>> calls;
  std::size_t longest = 0;
  for (const Rank rank : group) {
    calls.push_back(calls_in(plan.graphs[rank], family));
    if (calls.back().size() > calls[longest].size()) longest = calls.size() - 1;
  }
  const auto task_of = [&](std::size_t member, std::size_t call) -> Task& {
    return plan.graphs[group[member]].tasks()[calls[member][call]];
  };
  std::int64_t uneven = 0;
  for (std::size_t call = 0; call < calls[longest].size(); ++call) {
    Task agreed = task_of(longest, call);
    bool differs = false;
    for (std::size_t member = 0; member < group.size(); ++member) {
      const bool absent = call >= calls[member].size();
      if (absent || task_of(member, call).operation != agreed.operation) {
        const TaskName name = names.task(group[longest], calls[longest][call]);
        refuse(name.where,
               "rank {} never joins collective {} of group {}, the {} {}, for which rank {} waits: "
               "{}; give every rank of a group the same collectives in the same order",
               group[member], call + 1, in_quotes(plan.families[family].name),
               nccl_name(agreed.operation), name.label, group[longest],
               absent ? fmt::format("its trace has only {} of them", calls[member].size())
                      : fmt::format("it calls {} in its place",
                                    nccl_name(task_of(member, call).operation)));
      }
      differs = differs || task_of(member, call).size != agreed.size;
      agreed.size = std::max(agreed.size, task_of(member, call).size);
    }
    uneven += differs ? 1 : 0;
    for (std::size_t member = 0; member < group.size(); ++member) task_of(member, call) = agreed;
  }
  return uneven;
}

/// Matches as MPI does, first come first served, on a nominal network.
class Matcher final : public DryRun {
 public:
  Matcher(TaskPlan& plan, const TraceNames& names)
      : DryRun(plan, 1),
        edited_(plan),
        names_(names),
        queues_(plan.ranks()),
        joined_(plan.families.size()) {}

  /// Gives the number of messages that no receive takes.
  std::int64_t match() {
    const std::vector<Time> ends = run(std::vector<Time>(plan().ranks()));
    const auto stuck = std::ranges::find(ends, kNever);
    if (stuck != ends.end()) explain(static_cast<Rank>(stuck - ends.begin()));
    std::int64_t untaken = 0;
    for (Rank rank = 0; rank < plan().ranks(); ++rank) {
      untaken += std::ssize(queues_[rank].unexpected);
      for (Task& task : edited_.graphs[rank].tasks()) {
        if (task.kind != Task::Kind::receive) continue;
        task.turns = queues_[rank].lines[{task.peer, task.line}].arrived;
      }
    }
    return untaken;
  }

 private:
  using Key = std::pair<std::uint32_t, std::uint32_t>;  // a peer and a tag
  struct Line {
    std::uint32_t arrived = 0;
    std::uint32_t taken = 0;
    Fifo<std::list<Key>::iterator> unexpected;
    Fifo<TaskId> waiting;
  };
  struct MatchQueues {
    std::map<Key, Line> lines;  ///< receives of any peer or tag wait on lines of their own
    std::list<Key> unexpected;  ///< oldest first
    std::set<TaskId> blocked;
  };

  static Time nominal(Bytes size) { return 5_us + wire_time(size, 400_Gbps); }
  static std::array<Key, 4> patterns_of(Key key) {
    return {key, Key{key.first, Task::kAny}, Key{Task::kAny, key.second},
            Key{Task::kAny, Task::kAny}};
  }

  void start(Rank rank, TaskId id, const Task& task) override {
    if (task.kind == Task::Kind::send) {
      arrive_after(nominal(task.size), rank, task);
      return finish_after(nominal(task.size), rank, id);
    }
    queues_[rank].blocked.insert(id);
    if (task.kind == Task::Kind::receive) return post(rank, id, {task.peer, task.line});
    std::map<Rank, TaskId>& joined = joined_[task.line];
    joined[rank] = id;
    if (joined.size() < plan().families[task.line].groups[0].size()) return;
    for (const auto& [member, call] : std::exchange(joined, {})) {
      queues_[member].blocked.erase(call);
      finish_after(nominal(task.size), member, call);
    }
  }

  void post(Rank rank, TaskId id, Key wanted) {
    MatchQueues& queues = queues_[rank];
    Key key = wanted;
    if (wanted.first == Task::kAny || wanted.second == Task::kAny) {
      const auto found = std::ranges::find_if(queues.unexpected, [wanted](Key candidate) {
        return std::ranges::count(patterns_of(candidate), wanted) > 0;
      });
      if (found != queues.unexpected.end()) key = *found;
    }
    Line& line = queues.lines[key];
    if (line.unexpected.empty()) return line.waiting.push_back(id);
    queues.unexpected.erase(line.unexpected.pop_front());
    give(rank, id, key);
  }

  void arrive(Rank rank, Rank from, std::uint32_t tag) override {
    MatchQueues& queues = queues_[rank];
    const Key key{plan().offset(rank, from), tag};
    Line& line = queues.lines[key];
    ++line.arrived;
    for (const Key& pattern : patterns_of(key)) {
      const auto found = queues.lines.find(pattern);
      if (found == queues.lines.end() || found->second.waiting.empty()) continue;
      return give(rank, found->second.waiting.pop_front(), key);
    }
    line.unexpected.push_back(queues.unexpected.insert(queues.unexpected.end(), key));
  }

  void give(Rank rank, TaskId id, Key key) {
    Task& receive = edited_.graphs[rank].tasks()[id];
    std::tie(receive.peer, receive.line) = key;
    receive.turn = queues_[rank].lines[key].taken++;
    queues_[rank].blocked.erase(id);
    finish_after({}, rank, id);
  }

  /// What a stuck rank waits for, and the rank that keeps it waiting, if that is one.
  std::pair<std::string, std::optional<Rank>> wait_of(Rank rank) const {
    const TaskId id = *queues_[rank].blocked.begin();
    const Task& task = plan().graph(rank).tasks()[id];
    const std::string waits = fmt::format("rank {} waits at {}", rank, names_.task(rank, id).label);
    if (task.kind == Task::Kind::collective) {
      const GroupFamily& family = plan().families[task.line];
      const Rank absent = *std::ranges::find_if(
          family.groups[0], [&](Rank member) { return !joined_[task.line].contains(member); });
      return {fmt::format("{} for rank {} to join the {} of group {}", waits, absent,
                          nccl_name(task.operation), in_quotes(family.name)),
              absent};
    }
    const std::string tag =
        task.line == Task::kAny ? "any tag" : fmt::format("tag {}", names_.tag(task.line));
    if (task.peer == Task::kAny) {
      return {fmt::format("{} to recv from any rank with {}, which none sends", waits, tag), {}};
    }
    const Rank peer = plan().peer_of(rank, task);
    return {fmt::format("{} to recv from rank {} with {}", waits, peer, tag), peer};
  }

  /// Follows the waits to their root: a rank that has ended, or a circle.
  [[noreturn]] void explain(Rank rank) const {
    constexpr std::size_t kMostNamed = 4;
    std::vector<Rank> chain;
    std::set<Rank> seen;
    std::optional<Rank> next = rank;
    for (; next && !queues_[*next].blocked.empty() && seen.insert(*next).second;
         next = wait_of(*next).second) {
      chain.push_back(*next);
    }
    const bool circle = next && seen.contains(*next);
    chain.erase(chain.begin(), circle ? std::ranges::find(chain, *next) : chain.end() - 1);
    std::string story;
    for (std::size_t index = 0; index < std::min(chain.size(), kMostNamed); ++index) {
      story += (index == 0 ? "" : ", while ") + wait_of(chain[index]).first;
    }
    if (chain.size() > kMostNamed) story += fmt::format(", and so on round {} ranks", chain.size());
    if (next && !circle) story += fmt::format(", but rank {} ends without sending it", *next);
    refuse(names_.task(chain[0], *queues_[chain[0]].blocked.begin()).where,
           "the trace cannot finish: {}; {}", story,
           circle ? "remove a dependency, or add what is missing"
                  : "add the send, or correct the rank or tag");
  }

  TaskPlan& edited_;
  const TraceNames& names_;
  std::vector<MatchQueues> queues_;
  std::vector<std::map<Rank, TaskId>> joined_;  // by family, each of which is one group here
};

}  // namespace

std::vector<std::string> match_tasks(TaskPlan& plan, const TraceNames& names) {
  plan.graph_of.resize(plan.graphs.size());
  std::iota(plan.graph_of.begin(), plan.graph_of.end(), 0);
  for (Rank rank = 0; rank < plan.ranks(); ++rank) {
    if (const std::optional<TaskId> task = plan.graphs[rank].seal()) {
      const TaskName name = names.task(rank, *task);
      refuse(name.where,
             "the trace cannot finish: in rank {}, {} waits for itself through a circle of "
             "dependencies; remove one of them",
             rank, name.label);
    }
  }
  std::int64_t uneven = 0;
  for (std::uint32_t family = 0; family < plan.families.size(); ++family) {
    uneven += agree_on_calls(plan, family, plan.families[family].groups[0], names);
  }
  std::vector<std::string> remarks;
  if (uneven > 0) {
    remarks.push_back(fmt::format(
        "collectives whose ranks state different sizes: {}; each takes the largest", uneven));
  }
  if (const std::int64_t untaken = Matcher(plan, names).match(); untaken > 0) {
    remarks.push_back(fmt::format("messages that are sent but that no recv takes: {}", untaken));
  }
  return remarks;
}

}  // namespace weft
