#include "packet/packet_network.hpp"

#include <algorithm>

#include "packet/local_fabric.hpp"
#include "packet/mail_exchange.hpp"
#include "packet/node_group.hpp"
#include "packet/packet_results.hpp"
#include "packet/partitioning.hpp"

namespace weft {
namespace {

/// What the nodes of one thread see of the engine.
class Worker final : public StatsContext {
 public:
  Worker(PacketEngine::Partition& partition, const Scenario& scenario, const LinkStates& links)
      : StatsContext(scenario, links), partition_(partition) {
    inbox_ends_ = &partition.ends();
  }

  [[gnu::flatten]] void send(NodeId node, PortId port, Time at, const Packet& packet) override {
    partition_.send(node, port, at, packet);
  }
  std::uint32_t inbox_of(NodeId node) const override { return partition_.inbox_of(node); }
  Store<Extension>& extensions() override { return partition_.extensions(); }

  std::vector<NodeGroup*> groups_due;

 private:
  PacketEngine::Partition& partition_;
};

NodeLayout lay_out(const Scenario& scenario, const RunOptions& options, const Grouping& grouping) {
  NodeLayout layout;
  if (options.processes != nullptr) {
    layout.processes = options.processes->count();
    layout.rank = options.processes->rank();
  } else {
    layout.threads = useful_threads(scenario);
  }
  if (options.threads != 0) layout.threads = std::min(options.threads, scenario.graph.nodes());
  layout.partition_of = partition_nodes(scenario.graph, layout.partitions());
  for (const std::vector<NodeId>& group : grouping.groups) {
    for (const NodeId node : group) layout.partition_of[node] = layout.partition_of[group.back()];
  }
  return layout;
}

/// A step of the network is one of the engine's windows.
class PacketNetwork final : public Network {
 public:
  PacketNetwork(const Scenario& scenario, const RunOptions& options, ControlState& control)
      : scenario_(scenario),
        options_(options),
        grouping_(group_nodes(scenario)),
        layout_(lay_out(scenario, options, grouping_)),
        engine_(layout_, std::max(grouping_.lookahead / options.window_divisor, 1_ps),
                scenario.seeds()),
        workers_(make_workers(control)),
        group_of_(make_groups()),
        local_(
            scenario, options, control.health, [this](NodeId node) { return bind(node); },
            contexts(), [this](NodeId node, Time at) { engine_.wake(node, at); }) {
    for (NodeId node = scenario.graph.hosts(); node < scenario.graph.nodes(); ++node) {
      engine_.wake(node, Time{});
    }
  }

  ControlledFabric& fabric() override { return local_; }
  Time now() const override { return engine_.now(); }
  Time idle_until() const override { return engine_.idle_until(); }
  void tell(const Command& command) override {
    engine_.inject(command.host, command_packet(command));
  }

  bool run(Conductor& conductor) override {
    engine_.run([this](NodeId node, std::span<Packet* const> arrivals,
                       Time until) { return step(node, arrivals, until); },
                [&] { return between_windows(conductor); },
                [this](NodeId node, int turns) { fabric_.prefetch(node, turns); },
                [this](unsigned thread) { run_groups(workers_[thread]); });
    return !deadlock_;
  }

  double packets_sent() const override {
    std::int64_t sent = 0;
    for (const HostNode& host : fabric_.hosts()) sent += host.nic().counters().data_packets;
    return static_cast<double>(sent) * layout_.processes;
  }

  bool has_met_congestion() const override {
    Counters counters;
    for (const HostNode& host : fabric_.hosts()) counters.add(host.nic().counters());
    for (NodeId node = 0; node < scenario_.graph.nodes(); ++node) {
      for (PortId port = 0; fabric_.has(node) && port < scenario_.graph.ports(node).size();
           ++port) {
        counters.add(fabric_.port(node, port).read(now()));
      }
    }
    const bool has_met = counters.ecn_marks + counters.cnps + counters.drops > 0;
    return !all_gather(options_.processes, std::vector<char>(has_met ? 1 : 0)).empty();
  }

  Results finish(FinishedRun run) override {
    if (!deadlock_) look_for_deadlock();
    run.cut_short = deadlock_;
    std::vector<Readings> parts = gather_readings();
    if (parts.empty()) return {};
    Readings readings = merge_readings(std::move(parts));
    Results results = collect_packet_results(run, options_, local_.costs(), readings);
    audit(scenario_, readings, results);
    return results;
  }

 private:
  std::deque<Worker> make_workers(const ControlState& control) {
    std::deque<Worker> workers;
    for (unsigned thread = 0; thread < layout_.threads; ++thread) {
      workers.emplace_back(engine_.partition(thread), scenario_, control.links);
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
  std::vector<StatsContext*> contexts() {
    std::vector<StatsContext*> all;
    for (Worker& worker : workers_) all.push_back(&worker);
    return all;
  }
  NodeBinding bind(NodeId node) {
    if (!layout_.is_here(node)) return {};
    Worker& worker = workers_[layout_.thread_of(node)];
    if (NodeGroup* group = group_of(node)) return {group, &worker.stats};
    return {&worker, &worker.stats};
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
    const InTransit on_links = local_.read_links(now(), in_flight_);
    engine_.shut_down();  // which makes room for the results
    std::vector<Readings> parts;
    std::vector<std::string> mail(layout_.processes);
    if (layout_.rank == 0) {
      parts.push_back(local_.read(now(), on_links));
    } else {
      mail[0] = readings_to_bytes(local_.read(now(), on_links));
    }
    if (options_.processes == nullptr) return parts;
    for (std::string& bytes : options_.processes->exchange(std::move(mail))) {
      if (!bytes.empty()) parts.push_back(readings_from_bytes(std::move(bytes)));
    }
    return parts;
  }

  std::optional<Time> between_windows(Conductor& conductor) {
    window_began_ = now();
    notices_.clear();
    for (Worker& worker : workers_) {
      std::ranges::move(worker.stats.notices, std::back_inserter(notices_));
      worker.stats.notices.clear();
    }
    bool interrupted = options_.interrupted && options_.interrupted();
    if (options_.processes != nullptr) {
      swap_mail(*options_.processes, engine_, notices_, interrupted);
    }
    std::ranges::sort(notices_);
    if (!conductor.take(notices_, interrupted)) return std::nullopt;
    if (now() == local_.next_sample()) local_.sample(now(), in_flight_);
    const Time next_action = conductor.act();
    if (is_deadlocked(conductor, next_action)) return std::nullopt;
    return std::min({next_action, next_look_, local_.next_sample()});
  }

  void look_for_deadlock() {
    deadlock_ = find_deadlock(scenario_, fabric_, in_flight_, options_.processes);
  }

  /// It looks on a fixed grid, so that the window length does not matter, and skips idle stretches.
  bool is_deadlocked(const Conductor& conductor, Time next_action) {
    constexpr Time kPeriod = 1_ms;
    if (now() == next_look_ && !conductor.jobs_have_ended()) look_for_deadlock();
    if (now() >= next_look_) {
      next_look_ = kPeriod * (std::min(idle_until(), next_action).count() / kPeriod.count() + 1);
    }
    return static_cast<bool>(deadlock_);
  }

  const Scenario& scenario_;
  const RunOptions& options_;
  Grouping grouping_;
  NodeLayout layout_;
  PacketEngine engine_;
  std::deque<Worker> workers_;
  std::deque<NodeGroup> groups_;
  std::vector<NodeGroup*> group_of_;
  LocalFabric local_;
  Fabric& fabric_ = local_.nodes();
  InFlightLister in_flight_ = [this](const InFlightVisitor& visit) {
    engine_.for_each_in_flight(visit);
  };
  bool has_watchdog_ = std::ranges::any_of(scenario_.switches.variants, [](const auto& variant) {
    return variant.config.watchdog.has_value();
  });
  Time window_began_;
  // A watchdog may yet break a deadlock, so then the search waits for the end of the run.
  Time next_look_ = has_watchdog_ ? kNever : Time{};
  Stop deadlock_;
  std::vector<Notice> notices_;
};

}  // namespace

std::unique_ptr<Network> make_packet_network(const Scenario& scenario, const RunOptions& options,
                                             ControlState& control) {
  return std::make_unique<PacketNetwork>(scenario, options, control);
}

}  // namespace weft
