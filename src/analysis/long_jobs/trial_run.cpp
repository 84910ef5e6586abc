#include "analysis/long_jobs/trial_run.hpp"

#include <numeric>

#include "simulation/archive.hpp"

namespace weft {

TrialRun run_trial(const Scenario& full, const ScenarioLoader& load, const Cuts& cuts,
                   std::int64_t iterations, const RunOptions& options) {
  Scenario scenario = compress(full, load, cuts, iterations);
  // So that the trial ends with the job that repeats.
  for (Job& job : scenario.jobs) job.background = &job != &scenario.jobs[cuts.job];
  Results results = simulate(scenario, options);
  TrialRun trial;
  if (!all_gather(options.processes, std::vector<char>(results.interrupted ? 1 : 0)).empty()) {
    for (std::size_t id = 0; id < results.jobs.size(); ++id) {
      scenario.jobs[id].background = results.jobs[id].background = full.jobs[id].background;
    }
    trial.interrupted = {std::move(results), std::move(scenario)};
    return trial;
  }
  for (const JobResult& job : results.jobs) {
    trial.jobs.push_back({cuts.expanded(job.start), cuts.expanded(job.start + job.time), job.ideal,
                          job.bytes, job.start < results.simulated, job.completed});
  }
  if (!results.jobs.empty()) trial.iterations = results.jobs[cuts.job].iterations;
  trial.jobs = all_gather(options.processes, std::move(trial.jobs));
  trial.iterations = all_gather(options.processes, std::move(trial.iterations));
  trial.drains = all_gather(options.processes, results.drains);
  const Counters& counters = results.counters;
  const bool was_congested = counters.ecn_marks + counters.cnps + counters.drops > 0;
  trial.was_congested =
      !all_gather(options.processes, std::vector<char>(was_congested ? 1 : 0)).empty();

  for (DrainResult& drain : trial.drains) drain.at = cuts.expanded(drain.at);
  if (!trial.iterations.empty()) trial.iterations.pop_back();
  trial.now = cuts.expanded(std::accumulate(trial.iterations.begin(), trial.iterations.end(),
                                            trial.jobs[cuts.job].start));
  return trial;
}

}  // namespace weft
