#include "packet/live/supervisor.hpp"

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "packet/live/deadlock_search.hpp"
#include "packet/partitioning.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

using namespace std::chrono_literals;

constexpr WallTime kTick = 100ms;
constexpr int kTicksUntilIdle = 3;

/// Adds a fault for each switch that may be killed, before anything counts the faults.
NodeReports prepare(Scenario& scenario) {
  NodeReports reports;
  reports.lives.resize(scenario.graph.nodes());
  reports.stop = std::min(scenario.until, limits::kHorizon);
  reports.own_faults = scenario.faults.size();
  for (NodeId node = scenario.graph.hosts(); node < scenario.graph.nodes(); ++node) {
    scenario.faults.push_back(fault_of_killing(scenario, node));
  }
  return reports;
}

}  // namespace

Supervisor::Supervisor(Scenario& scenario, const LiveOptions& options, double slowdown)
    : scenario_(scenario),
      options_(options),
      slowdown_(slowdown),
      reports_(prepare(scenario)),
      observer_(scenario, options.run, std::nullopt),
      time_(graph_.nodes() + 1, slowdown),
      meters_(scenario),
      processes_(graph_.nodes()),
      coordinator_(scenario, [this](const Command& command) {
        deliveries_[command.host].push_back({command.host, {command_packet(command), {}}});
      }) {}

Results Supervisor::run() {
  start();
  for (WallClock::time_point next_tick = started_ + kTick; !is_over();) {
    coordinate();
    const Time next_launch = relaunch();
    WallTime wait = time_.wall_until(next_launch, next_tick - WallClock::now());
    const Time floor = time_.floor();
    if (options_.skips_idle_time && idle_ticks_ >= kTicksUntilIdle && floor < reports_.stop &&
        meters_.total(&Meters::Process::activity) == activity_) {
      time_.skip_to(floor, kHeartbeat);
      wait = std::min<WallTime>(wait, 500us);
    }
    const bool is_launch_due = next_launch <= time_.now();
    if (is_launch_due) wait = kTick;
    const Time awaited = is_launch_due ? std::min(next_work(), next_launch) : next_work();
    listen(time_.await(own_clock_, awaited) ? wait : 0s);
    stop_if_interrupted();
    if (WallClock::now() < next_tick) continue;
    next_tick = WallClock::now() + kTick;
    tick();
  }
  coordinate();
  const LiveRecord live = record();
  if (!reports_.why_cut_short) {
    reports_.why_cut_short = find_deadlock_in(scenario_, observer_.local().nodes(), latest_);
  }
  reports_.lost_datagrams = live.lost_datagrams + live.rejected_datagrams > 0;
  Results results =
      collect_live_results(scenario_, options_.run, coordinator_, std::move(reports_));
  results.live = live;
  return results;
}

void Supervisor::start() {
  wire();
  for (NodeId node = 0; node < graph_.nodes(); ++node) launch(node, Time{});
  deliver();
  const auto is_starting = [this] {
    for (NodeId node = 0; node < graph_.nodes(); ++node) {
      if (processes_[node].child && meters_.processes[node].beats == 0) return true;
    }
    return false;
  };
  for (int waits = 1; is_starting(); ++waits) {
    listen(1ms);
    if (waits % (kTick / 1ms) == 0) kill_silent_processes();
  }
  show_status();
  started_ = WallClock::now();
  time_.start();
}

bool Supervisor::is_over() const {
  return std::ranges::none_of(processes_, [this](const ProcessState& process) {
    return process.child != nullptr || process.returns < reports_.stop;
  });
}

/// The earliest time that no process has passed, or hardly any.
Time Supervisor::present() const {
  const Time now = std::clamp(time_.now(), Time{}, reports_.stop);
  if (options_.free_running) return now;
  return std::min(now, std::min(time_.floor(), now) + lookahead(scenario_));
}

/// The coordinator takes notices in the order of their times, so each waits until no earlier one
/// can come.
void Supervisor::coordinate() {
  time_.set_next(own_clock_, next_work());
  while (!notices_.empty() && time_.floor() >= next_work()) {
    coordinator_.take(notices_.extract(notices_.begin()).value());
    deliver();
    stop_at(coordinator_.stop_time());
    time_.set_next(own_clock_, next_work());
  }
}

void Supervisor::deliver() {
  for (auto& [node, deliveries] : std::exchange(deliveries_, {})) {
    const Post post{{}, std::move(deliveries)};
    tell(node, post.earliest(), Channel::Subject::deliveries, to_bytes(post.deliveries));
  }
}

void Supervisor::stop_at(Time time) {
  if (time >= reports_.stop) return;
  reports_.stop = time;
  for (NodeId node = 0; node < graph_.nodes(); ++node) {
    tell(node, time - 1_ps, Channel::Subject::stop, to_bytes(time));
  }
}

void Supervisor::stop_if_interrupted() {
  if (!options_.run.interrupted || !options_.run.interrupted()) return;
  if (reports_.interrupted || coordinator_.end() != kNever) return;
  reports_.interrupted = true;
  stop_at(std::max(present(), 1_ps));
}

/// Gives the switches that come back their new processes. Gives the time of the next one.
Time Supervisor::relaunch() {
  Time next = kNever;
  for (NodeId node = graph_.hosts(); node < graph_.nodes(); ++node) {
    const Time returns = processes_[node].returns;
    if (returns >= reports_.stop) continue;
    if (returns > std::min(time_.now(), time_.floor())) {
      next = std::min(next, returns);
      continue;
    }
    launch(node, returns);
    announce(fmt::format("{} is back at {}, as process {}", printable(graph_.name(node)),
                         rounded(returns), processes_[node].child->id()));
  }
  return next;
}

void Supervisor::tick() {
  const std::int64_t activity = meters_.total(&Meters::Process::activity);
  idle_ticks_ = std::exchange(activity_, activity) == activity ? idle_ticks_ + 1 : 0;
  if (idle_ticks_ > 0 && !reports_.why_cut_short) look_for_deadlock();
  kill_silent_processes();
  show_status();
}

/// The checkpoints show one moment if no switch has done anything since its own, or has mail.
void Supervisor::look_for_deadlock() {
  const auto has_watchdog = [](const auto& variant) { return variant.config.watchdog.has_value(); };
  if (coordinator_.end() != kNever ||
      std::ranges::any_of(scenario_.switches.variants, has_watchdog)) {
    return;
  }
  for (const auto& [node, report] : latest_) {
    if (time_.unread(node) > 0) return;
  }
  for (const auto& [node, report] : latest_) {
    if (meters_.processes[node].activity != report.activity) return;
  }
  reports_.why_cut_short = find_deadlock_in(scenario_, observer_.local().nodes(), latest_);
  if (reports_.why_cut_short) stop_at(present());
}

void Supervisor::show_status() const {
  if (!options_.on_status) return;
  LiveStatus status;
  status.slowdown = slowdown_;
  const Time clock = std::clamp(time_.now(), Time{}, reports_.stop);
  status.now = std::min(clock, time_.floor());
  status.lag = clock - status.now;
  for (std::size_t id = 0; id < scenario_.jobs.size(); ++id) {
    const JobProgress& progress = coordinator_.progress(static_cast<JobId>(id));
    const double expected = std::max(expected_packets(scenario_, scenario_.jobs[id]), 1.0);
    status.jobs.push_back({std::min(static_cast<double>(meters_.job_packets[id]) / expected, 1.0),
                           progress.completed(), static_cast<bool>(progress.failure)});
  }
  for (const Meters::Count& bytes : meters_.port_bytes) status.sent.emplace_back(bytes.load());
  for (const ProcessState& process : processes_) {
    status.processes.push_back(process.child ? process.child->id() : 0);
  }
  options_.on_status(status);
}

LiveRecord Supervisor::record() const {
  constexpr std::int64_t kOneLateIn = 100;
  LiveRecord live;
  live.slowdown = slowdown_;
  live.free_running = options_.free_running;
  live.wall_seconds = std::chrono::duration<double>(WallClock::now() - started_).count();
  live.skipped = time_.skipped();
  for (const Meters::Process& process : meters_.processes) {
    live.worst_lag = std::max(live.worst_lag, process.worst_lag.load());
  }
  live.processes = launched_;
  live.datagrams = meters_.total(&Meters::Process::datagrams);
  live.late_datagrams = meters_.total(&Meters::Process::late);
  live.rejected_datagrams = meters_.total(&Meters::Process::rejected);
  live.lost_datagrams = meters_.total(&Meters::Process::lost);
  live.kept_up = live.late_datagrams * kOneLateIn <= live.datagrams;
  return live;
}

}  // namespace weft
