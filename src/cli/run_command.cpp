#include <algorithm>
#include <chrono>

#include "analysis/long_jobs/extrapolate.hpp"
#include "cli/capture_flags.hpp"
#include "cli/interruption.hpp"
#include "cli/launcher.hpp"
#include "cli/progress_line.hpp"
#include "cli/run_output.hpp"
#include "cli/scenario_source.hpp"
#include "core/quantity_text.hpp"
#include "core/spelling.hpp"
#include "report/summary.hpp"
#include "scenario/layers.hpp"
#include "simulation/estimate.hpp"
#include "simulation/simulation.hpp"
#include "simulation/straggler.hpp"

namespace weft {
namespace {

std::optional<JobId> find_traced_job(const Scenario& scenario, const std::string& name) {
  if (name.empty()) return std::nullopt;
  const Where where("--trace " + printable(name));
  const auto job = std::ranges::find(scenario.jobs, name, &Job::name);
  if (job == scenario.jobs.end()) {
    refuse(where, "no job has that name; {}", suggest(name, job_names(scenario.settings["jobs"])));
  }
  const double packets = expected_packets(scenario, *job);
  if (packets > limits::kTracedPackets) {
    refuse(
        where,
        "the job sends about {:.0f} packets, past the limit of {}; trace a smaller job beside it",
        packets, with_commas(limits::kTracedPackets));
  }
  return static_cast<JobId>(job - scenario.jobs.begin());
}

void warn_of_long_run(const Scenario& scenario, bool extrapolates) {
  constexpr double kLongSeconds = 30;
  const RunEstimate expected = estimate_run(scenario);
  if (expected.seconds > kLongSeconds) {
    say("{}: {}\n",
        extrapolates ? "if nothing can be extrapolated, this is a long run" : "this is a long run",
        estimate_text(expected));
  }
}

struct RunCommand : CommonFlags {
  std::filesystem::path path;
  std::string traced_job;
  bool extrapolates = false;
  CaptureFlags capture;

  void declare(CLI::App& command) {
    command.add_option("scenario", path, "A YAML file")->required()->type_name("FILE");
    add_set(command);
    add_json(command);
    add_out(command, "Write the results, the telemetry and report.html here");
    command
        .add_option("--trace", traced_job,
                    "Show the journey of each of this job's packets; with --out, as trace.csv")
        ->type_name("JOB")
        ->check(has_value());
    command.add_flag("--extrapolate", extrapolates,
                     "Simulate a job's iterations only until their time has settled, and around "
                     "each fault");
    capture.declare(command);
    add_threads(command,
                "The results are the same for any number. By default it follows the fabric's size");
    add_quiet(command);
  }

  Exit run() const {
    const auto started = std::chrono::steady_clock::now();
    const std::unique_ptr<Processes> processes = join_processes();
    const bool leads = !processes || processes->rank() == 0;
    ScenarioLoader load;
    Scenario scenario;
    RunOptions options{.threads = threads,
                       .telemetry = !out.empty(),
                       .processes = processes.get(),
                       .interrupted = was_interrupted};
    std::optional<RunOutput> output;
    const bool ready = prepare_together(processes.get(), [&] {
      load = ScenarioSource::read(path, assignments).loader(processes ? processes->count() : 1);
      scenario = load({});
      options.traced_job = find_traced_job(scenario, traced_job);
      capture.apply(scenario, options);
      require_jobs(scenario);
      if (leads) output.emplace(*this, capture, scenario, path, options.traced_job.has_value());
      catch_interruptions();
    });
    if (!ready) return Exit::bad_input;
    if (!leads) {
      carry_out(scenario, load, options);
      return Exit::done;
    }
    warn(scenario.warnings);
    if (!quiet) warn_of_long_run(scenario, extrapolates);
    auto [results, as_run] = simulate_with_progress(scenario, load, options);
    const Time simulated = results.simulated;
    output->deliver(std::move(results), as_run ? &*as_run : nullptr);
    const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - started;
    return output->sign_off(
        fmt::format("simulated {} in {:.2f} s", rounded(simulated), wall.count()));
  }

  ExtrapolatedRun carry_out(const Scenario& scenario, const ScenarioLoader& load,
                            const RunOptions& options) const {
    ExtrapolatedRun run = run_once(scenario, load, options);
    measure_stragglers(scenario, run.results, options.processes, [&](Time until) {
      return run_healthy(load, options, until, run.as_run.has_value());
    });
    return run;
  }

  ExtrapolatedRun run_once(const Scenario& scenario, const ScenarioLoader& load,
                           const RunOptions& options) const {
    if (extrapolates) return extrapolate(scenario, load, options);
    return {simulate(scenario, options)};
  }

  ExtrapolatedRun simulate_with_progress(const Scenario& scenario, const ScenarioLoader& load,
                                         RunOptions options) const {
    ProgressLine line;
    if (!quiet && has_terminal()) {
      options.on_progress = [&line](const Progress& progress) { line.show(progress); };
    }
    return carry_out(scenario, load, options);
  }

  Results run_healthy(const ScenarioLoader& load, const RunOptions& options, Time until,
                      bool was_extrapolated) const {
    const ScenarioLoader load_healthy = [&load](std::vector<std::string> further) {
      further.emplace_back("faults=[]");
      return load(further);
    };
    Scenario healthy = load_healthy({});
    healthy.until = until;
    const RunOptions unobserved{.threads = options.threads,
                                .processes = options.processes,
                                .on_progress = options.on_progress,
                                .interrupted = options.interrupted};
    return was_extrapolated ? extrapolate(healthy, load_healthy, unobserved).results
                            : simulate(healthy, unobserved);
  }
};

}  // namespace

void add_run_command(Commands& commands) {
  commands.add<RunCommand>("run", "Simulate a scenario and print a summary");
}

}  // namespace weft
