#include "simulation/excerpt.hpp"

#include <algorithm>
#include <map>

#include "runtime/solo_run.hpp"
#include "simulation/simulation.hpp"
#include "workload/flow_list.hpp"

namespace weft {
namespace {

/// One job for the messages that had the same. Each keeps its entropy, and so its path.
Job job_of_messages(const Scenario& scenario, const std::vector<Piece>& messages) {
  Job job = scenario.jobs[messages[0].connection.job];
  job.start = messages[0].start;
  job.after.reset();
  job.queue_pairs = 1;
  job.repetition = {.barrier = scenario.barrier, .seed = job.repetition.seed};
  Traffic traffic;
  for (const Piece& message : messages) {
    const ConnectionId& id = message.connection;
    traffic.flows.push_back({id.src, id.dst, message.size, message.start - job.start,
                             static_cast<std::int8_t>(message.priority)});
    job.entropies.push_back(scenario.entropy_of(id.job, id.src, id.dst, id.stream));
  }
  job.workload = std::make_shared<FlowList>(std::move(traffic), job.repetition);
  return job;
}

/// A scenario with only some pieces for its jobs. It keeps the clock, on which the faults so far
/// happen again at no cost.
struct Excerpt {
  Scenario scenario;
  std::vector<std::optional<std::uint32_t>> group_of;  ///< by job

  Excerpt(const Scenario& whole, std::span<const Piece> pieces, EngineKind engine)
      : scenario(whole) {
    scenario.engine = engine;
    scenario.packets = 0;
    scenario.jobs.clear();
    std::map<std::pair<JobId, std::optional<std::uint32_t>>, std::vector<Piece>> messages;
    for (const Piece& piece : pieces) {
      scenario.packets += piece.packets;
      if (piece.procedure == nullptr) {
        messages[{piece.connection.job, piece.group}].push_back(piece);
      } else if (std::ssize(scenario.jobs) < limits::kJobs) {
        Job job = excerpt_of(whole.jobs[piece.connection.job], *piece.procedure, piece.share);
        // A smaller collective has a shorter launch.
        job.workload->for_each_procedure([&](const Procedure& own) {
          job.start = std::max(piece.start - own.launch(), Time{});
        });
        add(std::move(job), piece.group);
      }
    }
    for (const auto& [key, of_job] : messages) add(job_of_messages(whole, of_job), key.second);
  }

  void add(Job job, std::optional<std::uint32_t> group) {
    job.background = !group;
    scenario.jobs.push_back(std::move(job));
    group_of.push_back(group);
  }

  /// A job that was stopped would have gone on at its pace so far.
  std::vector<Time> ends(const Results& results) const {
    constexpr double kLeastDone = 0.01;
    std::vector<Time> by_group;
    for (std::size_t id = 0; id < group_of.size(); ++id) {
      if (!group_of[id]) continue;
      const JobResult& job = results.jobs[id];
      const double done = job.bytes.real() / scenario.jobs[id].workload->volume().bytes;
      const double stretch = job.completed ? 1 : 1 / std::clamp(done, kLeastDone, 1.0);
      by_group.resize(std::max<std::size_t>(by_group.size(), *group_of[id] + 1));
      Time& end = by_group[*group_of[id]];
      end = std::max(end, job.start + std::min(job.time, limits::kDuration / 10).scaled(stretch));
    }
    return by_group;
  }
};

/// Nothing is recorded in a sample, and the faults stay as they are at its start.
void prepare_sample(Scenario& scenario, Time now) {
  scenario.probes.clear();
  scenario.zoom.reset();
  scenario.until = kNever;
  std::erase_if(scenario.faults, [now](const Fault& fault) { return fault.at > now; });
  for (Fault& fault : scenario.faults) {
    if (!fault.is_active(now)) continue;
    const bool is_down = fault.is_down(now);
    fault.until = fault.flapping && !is_down ? now : kNever;
    if (is_down) fault.flapping.reset();
  }
}

}  // namespace

std::vector<Time> ExcerptSampler::run_flows(std::span<const Piece> pieces,
                                            std::span<const GivenFactor> factors) const {
  Excerpt excerpt(scenario_, pieces, EngineKind::flow);
  prepare_sample(excerpt.scenario, pieces[0].start);
  RunOptions options;
  for (const auto& group : excerpt.group_of) {
    options.given_factors.push_back(group ? factors[*group] : GivenFactor{});
  }
  return excerpt.ends(simulate(excerpt.scenario, options));
}

Sampler::AsPackets ExcerptSampler::run_packets(std::span<const Piece> pieces, Time expected_end,
                                               double packets) const {
  constexpr double kMostOverBudget = 1.5;
  constexpr int kLooksPerLength = 8;
  constexpr int kMostLooks = 20 * kLooksPerLength;
  const Time start = pieces[0].start;
  Excerpt excerpt(scenario_, pieces, EngineKind::packet);
  Scenario& part = excerpt.scenario;
  prepare_sample(part, start);
  Simulation run(part, {.threads = 1});
  const Time stride = std::clamp((expected_end - start) / kLooksPerLength, 1_us, 1_s);
  for (int look = 1; run.run_until(start + stride * look); ++look) {
    if (run.packets_sent() > packets * kMostOverBudget || look == kMostLooks) {
      part.until = run.now();
    }
  }
  const Results results = run.finish();
  AsPackets outcome{
      excerpt.ends(results), {}, results.counters.data_packets + results.counters.retransmits};
  for (const PortResult& port : results.ports) {
    const Rate rate = part.graph.cable(part.graph.ports(port.node)[port.port]).rate;
    outcome.busiest_link = std::max(outcome.busiest_link, wire_time(port.counters.tx_bytes, rate));
  }
  return outcome;
}

void add_zoom(const Scenario& scenario, std::span<const Piece> pieces, RunOptions options,
              Results& results) {
  const Zoom& zoom = *scenario.zoom;
  Scenario part = Excerpt(scenario, pieces, EngineKind::packet).scenario;
  part.until = std::min(zoom.end(), std::max(results.simulated, zoom.at));
  if (part.jobs.empty()) {  // nothing moves, so one job only keeps the run going
    Job& idle = part.jobs.emplace_back(scenario.jobs[0]);
    std::tie(idle.start, idle.after, idle.background) = std::tuple(zoom.end(), std::nullopt, false);
  }
  for (Probe& probe : part.probes) {
    probe.from = std::max(probe.from, zoom.at);
    if (!probe.job) continue;
    const auto is_its = [&](const Job& job) {
      return job.name == scenario.jobs[*probe.job].name &&
             std::ranges::count(job.workload->hosts(), probe.node) > 0 &&
             std::ranges::count(job.workload->hosts(), probe.peer) > 0;
    };
    probe.job = static_cast<JobId>(std::ranges::find_if(part.jobs, is_its) - part.jobs.begin());
  }
  options.on_progress = {};
  Results packets = Simulation(part, options).finish();
  results.zoom = {zoom.at, std::max(packets.simulated - zoom.at, Time{}), packets.counters};
  results.interrupted = results.interrupted || packets.interrupted;
  results.telemetry = std::move(packets.telemetry);
  results.probes = std::move(packets.probes);
  results.capture = std::move(packets.capture);
}

}  // namespace weft
