// `weft run`: simulates one scenario, in one process or under MPI.
#include <algorithm>
#include <chrono>

#include "cli/capture_flags.hpp"
#include "cli/interruption.hpp"
#include "cli/launcher.hpp"
#include "cli/memory.hpp"
#include "cli/progress_line.hpp"
#include "cli/run_output.hpp"
#include "core/spelling.hpp"
#include "report/summary.hpp"
#include "runtime/straggler.hpp"
#include "scenario/layers.hpp"
#include "settings/quantity_text.hpp"
#include "simulation/estimate.hpp"
#include "simulation/simulation.hpp"
#include "studies/extrapolate/extrapolate.hpp"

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
    Scenario scenario;
    RunOptions options{.threads = threads,
                       .telemetry = !out.empty(),
                       .processes = processes.get(),
                       .interrupted = was_interrupted};
    std::optional<RunOutput> output;
    const bool ready = prepare_together(processes.get(), [&] {
      scenario =
          within_memory(ScenarioSource(path, assignments), processes ? processes->count() : 1)
              .load();
      options.traced_job = find_traced_job(scenario, traced_job);
      capture.apply(scenario, options);
      if (options.traced_job) require_packets(scenario, "--trace follows every packet of its job");
      if (!options.captured_links.empty() && !scenario.zoom) {
        require_packets(scenario, "a capture without a zoom records every packet");
      }
      require_jobs(scenario);
      if (leads) output.emplace(*this, capture, scenario, path, options.traced_job.has_value());
      catch_interruptions();
    });
    if (!ready) return Exit::bad_input;
    if (!leads) {
      carry_out(scenario, options);
      return Exit::done;
    }
    warn(scenario.warnings);
    if (!quiet) warn_of_long_run(scenario, extrapolates);
    auto [results, as_run] = simulate_with_progress(scenario, options);
    const Time simulated = results.simulated;
    output->deliver(std::move(results), as_run ? &*as_run : nullptr);
    const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - started;
    return output->sign_off(
        fmt::format("simulated {} in {:.2f} s", rounded(simulated), wall.count()));
  }

  ExtrapolatedRun carry_out(const Scenario& scenario, const RunOptions& options) const {
    ExtrapolatedRun run = extrapolates ? extrapolate(scenario, options)
                                       : ExtrapolatedRun{simulate(scenario, options)};
    const auto in_the_same_way = [&run](const Scenario& healthy, const RunOptions& how) {
      return run.as_run ? extrapolate(healthy, how).results : simulate(healthy, how);
    };
    measure_stragglers(scenario, run.results, options, in_the_same_way);
    return run;
  }

  ExtrapolatedRun simulate_with_progress(const Scenario& scenario, RunOptions options) const {
    ProgressLine line;
    if (!quiet && has_terminal()) {
      options.on_progress = [&line](const Progress& progress) { line.show(progress); };
    }
    return carry_out(scenario, options);
  }
};

}  // namespace

void add_run_command(Commands& commands) {
  commands.add<RunCommand>("run", "Simulate a scenario and print a summary");
}

}  // namespace weft
