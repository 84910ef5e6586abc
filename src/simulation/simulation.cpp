#include "simulation/simulation.hpp"

#include <algorithm>
#include <chrono>

#include "core/limits.hpp"
#include "core/quantity_text.hpp"
#include "engine/engine.hpp"
#include "simulation/audit.hpp"
#include "simulation/collect.hpp"
#include "simulation/connections.hpp"
#include "simulation/deadlock.hpp"
#include "simulation/fault_driver.hpp"
#include "simulation/manager_driver.hpp"
#include "simulation/partitioning.hpp"
#include "simulation/probes.hpp"
#include "simulation/recorder.hpp"

namespace weft {
namespace {

using PacketEngine = Engine<Packet, Extension>;

/// What the nodes of one thread see of the engine.
class Worker final : public Context {
 public:
  Worker(PacketEngine::Partition& partition, const Scenario& scenario, const LinkStates& links)
      : ledger(scenario.jobs.size()),
        losses(scenario.faults.size()),
        partition_(partition),
        graph_(scenario.graph),
        links_(links) {}

  [[gnu::flatten]] void send(NodeId node, PortId port, Time at, const Packet& packet) override {
    partition_.send(node, port, at, packet);
  }
  Store<Extension>& extensions() override { return partition_.extensions(); }
  void trace(const Packet& packet, const TraceEvent& event) override {
    journeys.push_back({packet.src, packet.dst, packet.connection, packet.psn, packet.sent_at,
                        extensions()[packet.extension].address, event});
  }
  void count_loss(const Packet& packet, Time at, NodeId node, PortId port) override {
    if (const auto fault = links_.culprit(graph_.ports(node)[port].link, at)) {
      losses[*fault].add(packet, at);
    }
  }

  Ledger ledger;
  std::vector<Losses> losses;
  std::vector<TraceRecord> journeys;

 private:
  PacketEngine::Partition& partition_;
  const Graph& graph_;
  const LinkStates& links_;
};

unsigned thread_count(const Scenario& scenario, const RunOptions& options) {
  return options.threads == 0 ? default_threads(scenario)
                              : std::min(options.threads, scenario.graph.nodes());
}

class Run {
 public:
  Run(const Scenario& scenario, const RunOptions& options)
      : scenario_(scenario),
        options_(options),
        threads_(thread_count(scenario, options)),
        partition_of_(partition_nodes(scenario.graph, threads_)),
        engine_(partition_of_, threads_,
                std::max(lookahead(scenario) / options.window_divisor, 1_ps), scenario.seeds()),
        links_(scenario.graph, scenario.faults, scenario.seeds().of("loss")),
        workers_(make_workers()),
        costs_(make_path_costs(scenario)),
        connections_(scenario, costs_, options.traced_job),
        fabric_(scenario, connections_,
                [this](NodeId node) {
                  return Seating{worker_of(node), worker_of(node).ledger};
                }),
        coordinator_(scenario,
                     [this](HostId host, const Packet& command) { engine_.inject(host, command); }),
        faults_(scenario, links_, fabric_,
                [this](NodeId node, Time at) { engine_.wake(node, at); }),
        manager_(scenario, faults_.rerouter(), fabric_) {
    if (options.telemetry) {
      recorder_.emplace(scenario, fabric_, faults_.health());
      for (Worker& worker : workers_)
        worker.ledger.collectives = CollectiveLog(limits::kLoggedCollectives);
    }
    for (const Probe& probe : scenario.probes) {
      fabric_.observe(probe.node, probes_.emplace_back(scenario, probe, fabric_));
    }
    for (const LinkId link : options.captured_links) {
      for (const NodeId node : {scenario.graph.links()[link].a, scenario.graph.links()[link].b}) {
        const PortId port = scenario.graph.port_of(node, link);
        fabric_.observe(node, taps_.emplace_back(node, port, fabric_.port(node, port).setup(),
                                                 options.frames_captured, worker_of(node)));
      }
    }
  }

  Results run() {
    for (NodeId node = scenario_.graph.hosts(); node < scenario_.graph.nodes(); ++node) {
      engine_.wake(node, Time{});
    }
    engine_.run([this](NodeId node, std::span<Packet* const> arrivals,
                       Time until) { return fabric_.node(node).run(arrivals, until); },
                [this] { return between_windows(); });
    if (deadlock_.empty()) look_for_deadlock();
    if (recorder_) recorder_->sample(engine_.now(), in_flight_);
    FinishedRun finished{scenario_,      costs_,        fabric_,       coordinator_, {},
                         merge_losses(), engine_.now(), why_stopped(), deadlock_};
    for (const Worker& worker : workers_) finished.ledgers.push_back(&worker.ledger);
    Results results = collect_results(finished);
    InFlight in_flight;
    engine_.for_each_in_flight(
        [&in_flight](NodeId, const Packet& packet) { in_flight.add(packet); });
    audit(scenario_, fabric_, results, in_flight);
    results.counters.table_updates = manager_.updates();
    results.trace = merge_journeys();
    results.drains = faults_.drained_links();
    for (const auto& [end, counts] : faults_.health().read_fec(engine_.now())) {
      results.counters.fec_corrected += counts.corrected();
      results.counters.fec_uncorrectable += counts.uncorrectable;
    }
    for (ProbeRecorder& probe : probes_)
      std::ranges::move(probe.take(), std::back_inserter(results.probes));
    for (LinkTap& tap : taps_) std::ranges::move(tap.take(), std::back_inserter(results.capture));
    std::ranges::stable_sort(results.capture, {},
                             [](const CapturedFrame& frame) { return frame.packet.at; });
    results.capture.resize(std::min(results.capture.size(), options_.frames_captured));
    if (recorder_) {
      CollectiveLog collectives(limits::kLoggedCollectives);
      for (const Worker& worker : workers_) collectives.merge(worker.ledger.collectives);
      std::vector<Recording> recordings;
      recordings.push_back(recorder_->take());
      results.telemetry = make_telemetry(scenario_, recordings, faults_.log(), collectives);
    }
    return results;
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::deque<Worker> make_workers() {
    std::deque<Worker> workers;
    for (unsigned number = 0; number < threads_; ++number) {
      workers.emplace_back(engine_.partition(number), scenario_, links_);
    }
    return workers;
  }
  Worker& worker_of(NodeId node) { return workers_[partition_of_[node]]; }

  /// The run goes on for one barrier delay after its jobs, as it cannot learn of their end sooner.
  Time stop_time() const {
    const Time after_jobs =
        coordinator_.end() == kNever ? kNever : coordinator_.end() + scenario_.barrier;
    return std::min({after_jobs, scenario_.until, limits::kHorizon});
  }

  std::optional<Time> between_windows() {
    for (Worker& worker : workers_) {
      std::ranges::move(worker.ledger.notices, std::back_inserter(notices_));
      worker.ledger.notices.clear();
    }
    std::ranges::sort(notices_);
    for (const Notice& notice : notices_) coordinator_.take(notice);
    notices_.clear();
    if (options_.on_progress) report_progress();
    const Time stop = stop_time();
    if (engine_.now() >= stop) return std::nullopt;
    if (recorder_ && engine_.now() == recorder_->next_sample())
      recorder_->sample(engine_.now(), in_flight_);
    manager_.advance(engine_.now(), faults_.advance(engine_.now()));
    if (is_deadlocked()) return std::nullopt;
    const Time next_change = faults_.next_change();
    return std::min({stop, next_change,
                     manager_.next_action(std::min(engine_.idle_until(), next_change)), next_look_,
                     recorder_ ? recorder_->next_sample() : kNever});
  }

  void look_for_deadlock() { deadlock_ = find_deadlock(scenario_, fabric_, in_flight_); }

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
    double expected = 0;
    for (const Job& job : scenario_.jobs) expected += expected_packets(scenario_, job);
    std::int64_t sent = 0;
    for (const Host& host : fabric_.hosts()) sent += host.nic().counters().data_packets;
    options_.on_progress({engine_.now(), std::min(static_cast<double>(sent) / expected, 1.0)});
  }

  std::string why_stopped() const {
    if (coordinator_.end() != kNever) {
      return "it is in the background, and stopped with the other jobs";
    }
    if (engine_.now() == scenario_.until) {
      return fmt::format("until ({}) was reached", to_text(scenario_.until));
    }
    return "the run reached the end of weft's clock, at 30 days";
  }

  std::vector<Losses> merge_losses() const {
    std::vector<Losses> all(scenario_.faults.size());
    for (const Worker& worker : workers_) {
      for (std::size_t fault = 0; fault < all.size(); ++fault) {
        all[fault].merge(worker.losses[fault]);
      }
    }
    return all;
  }

  std::vector<TraceRecord> merge_journeys() {
    std::vector<TraceRecord> all;
    for (const Worker& worker : workers_) {
      all.insert(all.end(), worker.journeys.begin(), worker.journeys.end());
    }
    std::ranges::sort(all, {}, [](const TraceRecord& step) {
      return std::tuple(step.sent_at, step.src, step.connection, step.psn, step.event.at,
                        step.event.what);
    });
    return all;
  }

  const Scenario& scenario_;
  const RunOptions& options_;
  unsigned threads_;
  std::vector<unsigned> partition_of_;
  PacketEngine engine_;
  LinkStates links_;
  std::deque<Worker> workers_;
  PathCosts costs_;
  Connections connections_;
  Fabric fabric_;
  Coordinator coordinator_;
  FaultDriver faults_;
  ManagerDriver manager_;
  std::optional<Recorder> recorder_;
  std::deque<ProbeRecorder> probes_;
  std::deque<LinkTap> taps_;
  InFlightLister in_flight_ = [this](const InFlightVisitor& visit) {
    engine_.for_each_in_flight(visit);
  };
  bool has_watchdog_ = std::ranges::any_of(scenario_.switches.variants, [](const auto& variant) {
    return variant.config.watchdog.has_value();
  });
  Time next_look_ = kNever;
  std::string deadlock_;
  std::vector<Notice> notices_;
  unsigned windows_ = 0;
  Clock::time_point last_report_ = Clock::now();
};

}  // namespace

Results simulate(const Scenario& scenario, const RunOptions& options) {
  if (scenario.jobs.empty()) {
    refuse(scenario.settings.where(),
           "there are no jobs to run; add one, like jobs: [{{kind: allreduce, size: 64MiB}}]");
  }
  return Run(scenario, options).run();
}

double expected_packets(const Scenario& scenario, const Job& job) {
  const Volume volume = job.workload->volume();
  const Bytes mtu = scenario.nic_config(job, job.workload->hosts()[0]).framing.mtu;
  return std::max(volume.bytes / mtu.real(), volume.messages * job.queue_pairs) *
         static_cast<double>(job.repetition.iterations);
}

}  // namespace weft
