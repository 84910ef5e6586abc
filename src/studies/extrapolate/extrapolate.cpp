#include "studies/extrapolate/extrapolate.hpp"

namespace weft {
namespace {

/// Of the foreground jobs that repeat, the one that sends most.
std::optional<JobId> find_repeating_job(const Scenario& scenario) {
  std::optional<JobId> found;
  double most = -1;
  for (std::size_t id = 0; id < scenario.jobs.size(); ++id) {
    const Job& job = scenario.jobs[id];
    const double packets = expected_packets(scenario, job);
    if (job.background || job.repetition.iterations == 1 || packets <= most) continue;
    found = static_cast<JobId>(id);
    most = packets;
  }
  return found;
}

/// Empty if nothing asks for every packet.
std::string need_for_every_packet(const Scenario& scenario, const RunOptions& options) {
  if (scenario.verify) return "verify checks every byte";
  if (!scenario.probes.empty()) return "the probes record the whole run";
  if (options.traced_job) return "--trace follows every packet of its job";
  if (!options.captured_links.empty()) return "a capture records the whole run";
  return "";
}

}  // namespace

ExtrapolatedRun extrapolate(const Scenario& full, const RunOptions& options) {
  const std::optional<JobId> job = find_repeating_job(full);
  std::string reason = job ? need_for_every_packet(full, options)
                           : "no job in the foreground has more than one iteration";
  Scenario running = full;
  Simulation simulation(running, options);
  Cuts cuts{job.value_or(0)};
  if (reason.empty()) reason = make_cuts(full, running, simulation, cuts);
  if (cuts.stretches.empty() && reason.empty()) {
    reason = "the run ends as soon as its time has settled";
  }

  ExtrapolatedRun run{simulation.finish()};
  if (!cuts.stretches.empty()) run.as_run = running;
  Results& results = run.results;
  if (results.jobs.empty()) return run;  // in every process but the first
  results.extrapolation = {.job = job ? full.jobs[*job].name : "",
                           .simulated = job ? std::ssize(results.jobs[*job].iterations) : 0,
                           .stretches = cuts.stretches,
                           .reason = results.interrupted ? "the run was interrupted" : reason};
  if (run.as_run) expand_results(results, full, cuts);
  return run;
}

}  // namespace weft
