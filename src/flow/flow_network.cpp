#include "flow/flow_network.hpp"

#include <algorithm>

#include "control/control_state.hpp"
#include "flow/flow_hosts.hpp"
#include "flow/flow_results.hpp"
#include "flow/sampling.hpp"
#include "runtime/collect.hpp"
#include "runtime/recorder.hpp"

namespace weft {
namespace {

/// A step ends one barrier after the first notice, which is the soonest that anything can follow
/// from it.
class FlowNetwork final : public Network, private ControlledFabric, private Activities::Observer {
 public:
  FlowNetwork(const Scenario& scenario, const RunOptions& options, ControlState& control,
              const Sampler& sampler, std::vector<Piece>& zoomed)
      : scenario_(scenario),
        options_(options),
        zoomed_(zoomed),
        stats_(scenario.jobs.size()),
        fabric_(scenario),
        corrections_(scenario, options.given_factors),
        activities_(fabric_, events_, control.links, corrections_, *this),
        hosts_(fabric_, events_, activities_, stats_, scenario.packets) {
    if (options.given_factors.empty()) {
      JobId id = 0;
      for (const Job& job : scenario.jobs) {
        iterations_.push_back(job.repetition.iterations);
        ideals_.push_back(job.workload->ideal(fabric_.empty(id++), iterations_.back()));
      }
      budget_.emplace(scenario, sampler, ideals_);
    }
    if (scenario.zoom) events_.add(scenario.zoom->at, [this] { begin_zoom(); });
    if (options.telemetry && !scenario.zoom) {
      recorder_.emplace(scenario, control.health, [](NodeId) { return true; });
      stats_.collectives = CollectiveLog(limits::kLoggedCollectives);
    }
  }

  ControlledFabric& fabric() override { return *this; }
  Time now() const override { return events_.now(); }
  Time idle_until() const override { return activities_.is_moving() ? now() : events_.next(); }
  double packets_sent() const override { return activities_.packets(); }
  bool has_met_congestion() const override { return activities_.has_met_congestion(); }

  void tell(const Command& command) override {
    events_.add(command.at, [this, command] { hosts_.find(command.host)->obey(command); });
  }

  bool run(Conductor& conductor) override {
    while (true) {
      std::vector<Notice> notices = std::exchange(stats_.notices, {});
      std::ranges::sort(notices);
      if (!conductor.take(notices, options_.interrupted && options_.interrupted())) return true;
      if (recorder_ && now() == recorder_->next_sample()) record();
      const Time next_action = conductor.act();
      if (std::exchange(has_changed_, false)) activities_.reroute();
      step(std::min(next_action, recorder_ ? recorder_->next_sample() : kNever));
    }
  }

  Results finish(FinishedRun run) override {
    hosts_.cut_short();
    std::vector<JobReadings> jobs =
        read_jobs(scenario_, now(), [this](HostId host) { return hosts_.find(host); });
    for (std::size_t job = 0; job < ideals_.size(); ++job) {
      if (iterations_[job] == scenario_.jobs[job].repetition.iterations) {
        jobs[job].ideal = ideals_[job];
      }
    }
    const NicCounters all{.data_packets = std::llround(activities_.packets())};
    Results results = collect_results(
        run, fabric_.costs(), jobs,
        port_results(scenario_.graph, bytes_by_port(), scenario_.largest_frame), {&all, 1});
    add_flow_results(scenario_, activities_, corrections_, now(), results);
    if (budget_) results.engine.sampled_packets = budget_->packets();
    if (recorder_) {
      record();
      results.telemetry =
          make_telemetry(scenario_, {recorder_->take()}, run.control.log, stats_.collectives);
      keep_to_loads(*results.telemetry);
    }
    return results;
  }

 private:
  void step(Time until) {
    // The conductor has to look up now and then, for progress and for interruptions.
    constexpr int kEventsPerStep = 256;
    for (int events = 1; events_.next() < until; ++events) {
      events_.step();
      if (!stats_.notices.empty()) until = std::min(until, now() + scenario_.barrier);
      if (events == kEventsPerStep) until = std::min(until, now() + 1_ps);
    }
    events_.skip_to(until);
  }

  void set_condition(Time now, NodeId node, PortId port, const PortCondition& condition) override {
    fabric_.capacities().set_condition(node, port, condition);
    has_changed_ = true;
    if (!scenario_.graph.is_host(node)) return;
    if (Host* host = hosts_.find(node)) host->set_speed(now, condition.feed);
  }

  void install(NodeId node, std::shared_ptr<const Routes> routes) override {
    fabric_.ways().install(node, std::move(routes));
    has_changed_ = true;
  }

  void steer(Time /*now*/, HostId host, const Avoidance& avoidance) override {
    fabric_.ways().steer(host, avoidance);
    has_changed_ = true;
  }

  bool holds(NodeId /*node*/) const override { return true; }

  PortLoad port_load(NodeId node, PortId port) const override {
    const Graph& graph = scenario_.graph;
    const PortIndex index = port_index(graph, node, port);
    const PortCondition* fault = fabric_.capacities().condition(index);
    return {bytes_by_port()[index],
            fault != nullptr ? fault->rate : graph.cable(graph.ports(node)[port]).rate};
  }

  std::vector<ConnectionLoad> connection_loads(HostId host) const override {
    bytes_by_port();
    std::vector<ConnectionLoad> loads;
    for (const auto& [peer, meter] : fabric_.peers_of(host)) {
      loads.push_back({peer, (1_B).scaled(reading_.carried[meter])});
    }
    return loads;
  }

  const std::vector<Bytes>& bytes_by_port() const {
    if (std::exchange(reading_.at, now()) != now()) {
      reading_.carried = activities_.carried();
      reading_.by_port = fabric_.capacities().bytes_by_port(reading_.carried);
    }
    return reading_.by_port;
  }

  void record() {
    recorder_->sample(now(), [this] {
      record_loads(scenario_, fabric_.capacities(), bytes_by_port(), *recorder_);
      for (HostId id = 0; id < scenario_.graph.hosts(); ++id) {
        if (const Host* host = hosts_.find(id)) recorder_->read_steps(*host);
      }
    });
  }

  /// What is on its way begins a little earlier, so that its queues and rates are no longer those
  /// of a cold start.
  void begin_zoom() {
    constexpr Time kWarmUp = 2_ms;
    is_zooming_ = true;
    for (const Moving& moving : activities_.all()) {
      if (moving.activity == nullptr) continue;
      const Time lead = moving.is_running() ? std::min(now() - moving.began, kWarmUp) : Time{};
      add_to_zoom(*moving.activity, moving.left_before(now(), lead), now() - lead);
    }
    std::ranges::stable_sort(zoomed_, {}, &Piece::start);
    events_.add(scenario_.zoom->end(), [this] { is_zooming_ = false; });
  }

  void on_start(const Activity& activity) override {
    if (is_zooming_) add_to_zoom(activity, 1, now());
  }

  void add_to_zoom(const Activity& activity, double left, Time start) {
    Piece piece = activity.piece(left);
    piece.start = start;
    piece.group = 0;
    if (piece.packets > 0) zoomed_.push_back(piece);
  }

  void on_failure(const ConnectionId& id, const std::string& why) override {
    hosts_.find(id.src)->on_failure(id, why);
  }

  bool on_rates(std::span<const MaxMin::Id> ids) override {
    return budget_ &&
           budget_->sample_one(ids, activities_.all(), fabric_.solver(), now(), corrections_);
  }

  struct Reading {
    Time at = kNever;
    std::vector<double> carried;
    std::vector<Bytes> by_port;
  };

  const Scenario& scenario_;
  const RunOptions& options_;
  std::vector<Piece>& zoomed_;
  EventQueue events_;
  HostStats stats_;
  FlowFabric fabric_;
  Corrections corrections_;
  Activities activities_;
  FlowHosts hosts_;
  std::vector<Time> ideals_;              // by job
  std::vector<std::int64_t> iterations_;  // that those are of; extrapolation may cut some
  std::optional<SampleBudget> budget_;
  std::optional<Recorder> recorder_;
  mutable Reading reading_;
  bool has_changed_ = false;
  bool is_zooming_ = false;
};

}  // namespace

std::unique_ptr<Network> make_flow_network(const Scenario& scenario, const RunOptions& options,
                                           ControlState& control, const Sampler& sampler,
                                           std::vector<Piece>& zoomed) {
  return std::make_unique<FlowNetwork>(scenario, options, control, sampler, zoomed);
}

}  // namespace weft
