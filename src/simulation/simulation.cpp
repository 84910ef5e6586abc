#include "simulation/simulation.hpp"

#include <algorithm>
#include <chrono>

#include "control/control_state.hpp"
#include "control/fault_driver.hpp"
#include "control/manager_driver.hpp"
#include "core/archive.hpp"
#include "flow/flow_network.hpp"
#include "packet/packet_network.hpp"
#include "packet/partitioning.hpp"
#include "simulation/excerpt.hpp"

namespace weft {

class Simulation::Run final : private Conductor {
 public:
  Run(const Scenario& scenario, RunOptions options)
      : scenario_(scenario),
        options_(std::move(options)),
        control_(scenario.control_plan()),
        network_(make_network()),
        faults_(control_, network_->fabric()),
        manager_(control_, faults_.rerouter(), network_->fabric(),
                 scenario.engine == EngineKind::packet ? options_.processes : nullptr),
        coordinator_(
            scenario, [this](const Command& command) { network_->tell(command); }, Time{}) {}

  bool run_until(Time time, std::function<bool()> reached) {
    pause_at_ = time;
    reached_ = std::move(reached);
    if (!is_over_ && !network_->run(*this)) is_over_ = true;
    return !is_over_;
  }

  void replan() {
    faults_.replan(now());
    expected_packets_.reset();
  }

  const Network& network() const { return *network_; }
  Time now() const { return network_->now(); }
  const ControlState& control() const { return control_; }
  const Coordinator& coordinator() const { return coordinator_; }

  Results finish() {
    run_until(kNever, {});
    Results results =
        network_->finish({scenario_, coordinator_, control_, now(), {}, interrupted_});
    if (scenario_.engine == EngineKind::packet) return results;
    // Under MPI every process has run the same flows, and they share the zoom's packets.
    if (scenario_.zoom && options_.zooms) add_zoom(scenario_, zoomed_, options_, results);
    const bool leads = options_.processes == nullptr || options_.processes->rank() == 0;
    return leads ? std::move(results) : Results{};
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::unique_ptr<Network> make_network() {
    if (scenario_.engine == EngineKind::packet) {
      return make_packet_network(scenario_, options_, control_);
    }
    return make_flow_network(scenario_, options_, control_, sampler_, zoomed_);
  }

  bool take(std::span<const Notice> notices, bool interrupted) override {
    for (const Notice& notice : notices) coordinator_.take(notice);
    if (options_.on_progress) report_progress();
    const bool has_ended = now() >= coordinator_.stop_time();
    interrupted_ = interrupted && !has_ended && !jobs_have_ended();
    is_over_ = has_ended || interrupted_;
    return !is_over_ && now() < pause_at_ && !(reached_ && reached_());
  }

  Time act() override {
    manager_.advance(now(), faults_.advance(now()));
    const Time next_change = std::min(faults_.next_change(), coordinator_.start_jobs(now()));
    return std::min({coordinator_.stop_time(), pause_at_, next_change,
                     manager_.next_action(std::min(network_->idle_until(), next_change))});
  }

  bool jobs_have_ended() const override { return coordinator_.end() != kNever; }

  void report_progress() {
    constexpr std::chrono::milliseconds kPeriod(250);
    constexpr unsigned kStepsPerLook = 16;
    if (++steps_ % kStepsPerLook != 0 || Clock::now() < last_report_ + kPeriod) return;
    last_report_ = Clock::now();
    if (!expected_packets_) expected_packets_ = std::max(expected_packets(scenario_), 1.0);
    options_.on_progress({now(), std::min(network_->packets_sent() / *expected_packets_, 1.0)});
  }

  const Scenario& scenario_;
  RunOptions options_;
  ControlState control_;
  ExcerptSampler sampler_{scenario_};
  std::vector<Piece> zoomed_;
  std::unique_ptr<Network> network_;
  FaultDriver faults_;
  ManagerDriver manager_;
  Coordinator coordinator_;
  Time pause_at_;
  std::function<bool()> reached_;
  bool is_over_ = false;
  bool interrupted_ = false;
  unsigned steps_ = 0;
  std::optional<double> expected_packets_;
  Clock::time_point last_report_ = Clock::now();
};

Simulation::Simulation(const Scenario& scenario, RunOptions options) {
  require_jobs(scenario);
  run_ = std::make_unique<Run>(scenario, std::move(options));
}

Simulation::~Simulation() = default;

bool Simulation::run_until(Time time, const std::function<bool()>& reached) {
  return run_->run_until(time, reached);
}

void Simulation::replan() { run_->replan(); }

Time Simulation::now() const { return run_->now(); }

const JobProgress& Simulation::progress(JobId job) const {
  return run_->coordinator().progress(job);
}

const std::vector<DrainResult>& Simulation::drains() const { return run_->control().drains; }

bool Simulation::has_met_congestion() const { return run_->network().has_met_congestion(); }

double Simulation::packets_sent() const { return run_->network().packets_sent(); }

Results Simulation::finish() { return run_->finish(); }

Results simulate(const Scenario& scenario, const RunOptions& options) {
  return Simulation(scenario, options).finish();
}

void require_jobs(const Scenario& scenario) {
  if (scenario.jobs.empty()) {
    refuse(scenario.settings.where(),
           "there are no jobs to run; add one, like jobs: [{{kind: allreduce, size: 64MiB}}]");
  }
}

unsigned default_threads(const Scenario& scenario) { return useful_threads(scenario); }

}  // namespace weft
