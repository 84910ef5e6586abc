#include "simulation/simulation.hpp"

#include <algorithm>
#include <chrono>

#include "simulation/collect.hpp"
#include "simulation/mailroom.hpp"
#include "simulation/manager_driver.hpp"
#include "simulation/node_group.hpp"
#include "simulation/partitioning.hpp"

namespace weft {
namespace {

/// What the nodes of one thread see of the engine.
class Worker final : public Bookkeeper {
 public:
  Worker(PacketEngine::Partition& partition, const Scenario& scenario, const LinkStates& links)
      : Bookkeeper(scenario, links), partition_(partition) {
    inbox_ends_ = &partition.ends();
  }

  [[gnu::flatten]] void send(NodeId node, PortId port, Time at, const Packet& packet) override {
    partition_.send(node, port, at, packet);
  }
  std::uint32_t seat_of(NodeId node) const override { return partition_.seat_of(node); }
  Store<Extension>& extensions() override { return partition_.extensions(); }

  std::vector<NodeGroup*> groups_due;

 private:
  PacketEngine::Partition& partition_;
};

Layout lay_out(const Scenario& scenario, const RunOptions& options, const Grouping& grouping) {
  Layout layout;
  if (options.processes != nullptr) {
    layout.processes = options.processes->count();
    layout.rank = options.processes->rank();
  } else {
    layout.threads = default_threads(scenario);
  }
  if (options.threads != 0) layout.threads = std::min(options.threads, scenario.graph.nodes());
  layout.partition_of = partition_nodes(scenario.graph, layout.partitions());
  for (const std::vector<NodeId>& group : grouping.groups) {
    for (const NodeId node : group) layout.partition_of[node] = layout.partition_of[group.back()];
  }
  return layout;
}

class Run {
 public:
  Run(const Scenario& scenario, const RunOptions& options)
      : scenario_(scenario),
        options_(options),
        grouping_(group_nodes(scenario)),
        layout_(lay_out(scenario, options, grouping_)),
        engine_(layout_, std::max(grouping_.lookahead / options.window_divisor, 1_ps),
                scenario.seeds()),
        links_(scenario.graph, scenario.faults, scenario.seeds().of("loss")),
        workers_(make_workers()),
        group_of_(make_groups()),
        share_(
            scenario, options, links_, [this](NodeId node) { return seat(node); }, keepers(),
            [this](NodeId node, Time at) { engine_.wake(node, at); }),
        coordinator_(scenario,
                     [this](HostId host, const Packet& command) { engine_.inject(host, command); }),
        manager_(scenario, faults_.rerouter(), fabric_, options.processes) {}

  Results run() {
    for (NodeId node = scenario_.graph.hosts(); node < scenario_.graph.nodes(); ++node) {
      engine_.wake(node, Time{});
    }
    engine_.run([this](NodeId node, std::span<Packet* const> arrivals,
                       Time until) { return step(node, arrivals, until); },
                [this] { return between_windows(); },
                [this](NodeId node, int turns) { fabric_.prefetch(node, turns); },
                [this](unsigned thread) { run_groups(workers_[thread]); });
    if (deadlock_.empty()) look_for_deadlock();
    std::vector<Readings> parts = gather_readings();
    if (parts.empty()) return {};
    Readings readings = merge_readings(std::move(parts));
    Results results = collect_results(
        {scenario_, options_, coordinator_, share_, engine_.now(), deadlock_, interrupted_},
        readings);
    audit(scenario_, readings, results);
    results.counters.table_updates = manager_.updates();
    return results;
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::deque<Worker> make_workers() {
    std::deque<Worker> workers;
    for (unsigned thread = 0; thread < layout_.threads; ++thread) {
      workers.emplace_back(engine_.partition(thread), scenario_, links_);
    }
    return workers;
  }
  std::vector<NodeGroup*> make_groups() {
    std::vector<NodeGroup*> group_of(grouping_.groups.empty() ? 0 : scenario_.graph.nodes());
    for (const std::vector<NodeId>& members : grouping_.groups) {
      if (!layout_.is_here(members[0])) continue;
      const unsigned thread = layout_.thread_of(members[0]);
      groups_.emplace_back(members, grouping_.lookahead_within, scenario_.seeds(), workers_[thread],
                           engine_.partition(thread));
      for (const NodeId node : members) group_of[node] = &groups_.back();
    }
    return group_of;
  }
  NodeGroup* group_of(NodeId node) const { return group_of_.empty() ? nullptr : group_of_[node]; }
  std::vector<Bookkeeper*> keepers() {
    std::vector<Bookkeeper*> all;
    for (Worker& worker : workers_) all.push_back(&worker);
    return all;
  }
  Seating seat(NodeId node) {
    if (!layout_.is_here(node)) return {};
    Worker& worker = workers_[layout_.thread_of(node)];
    if (NodeGroup* group = group_of(node)) return {group, &worker.ledger};
    return {&worker, &worker.ledger};
  }

  Time step(NodeId node, std::span<Packet* const> arrivals, Time until) {
    NodeGroup* const group = group_of(node);
    if (group == nullptr) return fabric_.node(node).run(arrivals, until);
    if (group->take(node, fabric_.node(node), arrivals, window_began_)) {
      workers_[layout_.thread_of(node)].groups_due.push_back(group);
    }
    return kNever;
  }

  void run_groups(Worker& worker) {
    for (NodeGroup* group : worker.groups_due) {
      group->run([this](NodeId node) -> Node& { return fabric_.node(node); }, engine_.now());
    }
    worker.groups_due.clear();
  }

  /// None but in the first process.
  std::vector<Readings> gather_readings() {
    std::vector<Readings> parts;
    std::vector<std::string> mail(layout_.processes);
    if (layout_.rank == 0) {
      parts.push_back(share_.read(engine_.now(), in_flight_));
    } else {
      mail[0] = readings_to_bytes(share_.read(engine_.now(), in_flight_));
    }
    if (options_.processes == nullptr) return parts;
    for (std::string& bytes : options_.processes->exchange(std::move(mail))) {
      if (!bytes.empty()) parts.push_back(readings_from_bytes(std::move(bytes)));
    }
    return parts;
  }

  std::optional<Time> between_windows() {
    window_began_ = engine_.now();
    for (Worker& worker : workers_) {
      std::ranges::move(worker.ledger.notices, std::back_inserter(notices_));
      worker.ledger.notices.clear();
    }
    bool interrupted = options_.interrupted && options_.interrupted();
    if (options_.processes != nullptr) {
      swap_mail(*options_.processes, engine_, notices_, interrupted);
    }
    std::ranges::sort(notices_);
    for (const Notice& notice : notices_) coordinator_.take(notice);
    notices_.clear();
    if (options_.on_progress) report_progress();
    const Time stop = coordinator_.stop_time();
    if (engine_.now() >= stop) return std::nullopt;
    interrupted_ = interrupted && coordinator_.end() == kNever;
    if (interrupted_) return std::nullopt;
    if (engine_.now() == share_.next_sample()) share_.sample(engine_.now(), in_flight_);
    manager_.advance(engine_.now(), faults_.advance(engine_.now()));
    if (is_deadlocked()) return std::nullopt;
    const Time next_change = faults_.next_change();
    return std::min({stop, next_change,
                     manager_.next_action(std::min(engine_.idle_until(), next_change)), next_look_,
                     share_.next_sample()});
  }

  void look_for_deadlock() {
    deadlock_ = find_deadlock(scenario_, fabric_, in_flight_, options_.processes);
  }

  /// It looks on a fixed grid, so that the window length does not matter, and skips idle stretches.
  bool is_deadlocked() {
    constexpr Time kPeriod = 1_ms;
    // A watchdog may yet break a deadlock, so then the search waits for the end of the run.
    if (has_watchdog_) return false;
    if (engine_.now() == next_look_ && coordinator_.end() == kNever) look_for_deadlock();
    const Time idle_until = std::min(engine_.idle_until(), faults_.next_change());
    if (next_look_ == kNever || engine_.now() == next_look_) {
      next_look_ =
          idle_until == kNever ? kNever : kPeriod * (idle_until.count() / kPeriod.count() + 1);
    }
    return !deadlock_.empty();
  }

  void report_progress() {
    constexpr std::chrono::milliseconds kPeriod(250);
    constexpr unsigned kWindowsPerLook = 16;
    if (++windows_ % kWindowsPerLook != 0 || Clock::now() < last_report_ + kPeriod) return;
    last_report_ = Clock::now();
    if (expected_ == 0) expected_ = std::max(expected_packets(scenario_), 1.0);
    std::int64_t sent = 0;
    for (const Host& host : fabric_.hosts()) sent += host.nic().counters().data_packets;
    options_.on_progress(
        {engine_.now(), std::min(static_cast<double>(sent) * layout_.processes / expected_, 1.0)});
  }

  const Scenario& scenario_;
  const RunOptions& options_;
  Grouping grouping_;
  Layout layout_;
  PacketEngine engine_;
  LinkStates links_;
  std::deque<Worker> workers_;
  std::deque<NodeGroup> groups_;
  std::vector<NodeGroup*> group_of_;
  Share share_;
  Fabric& fabric_ = share_.fabric();
  FaultDriver& faults_ = share_.faults();
  Coordinator coordinator_;
  ManagerDriver manager_;
  InFlightLister in_flight_ = [this](const InFlightVisitor& visit) {
    engine_.for_each_in_flight(visit);
  };
  bool has_watchdog_ = std::ranges::any_of(scenario_.switches.variants, [](const auto& variant) {
    return variant.config.watchdog.has_value();
  });
  Time window_began_;
  Time next_look_ = kNever;
  std::string deadlock_;
  bool interrupted_ = false;
  std::vector<Notice> notices_;
  unsigned windows_ = 0;
  double expected_ = 0;
  Clock::time_point last_report_ = Clock::now();
};

}  // namespace

void require_jobs(const Scenario& scenario) {
  if (scenario.jobs.empty()) {
    refuse(scenario.settings.where(),
           "there are no jobs to run; add one, like jobs: [{{kind: allreduce, size: 64MiB}}]");
  }
}

Results simulate(const Scenario& scenario, const RunOptions& options) {
  require_jobs(scenario);
  return Run(scenario, options).run();
}

}  // namespace weft
