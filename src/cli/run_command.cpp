#include <algorithm>
#include <chrono>
#include <ostream>

#include "cli/command.hpp"
#include "cli/progress_line.hpp"
#include "core/quantity_text.hpp"
#include "core/spelling.hpp"
#include "formats/files.hpp"
#include "formats/scenario_file.hpp"
#include "formats/telemetry/folder.hpp"
#include "report/html/pages.hpp"
#include "report/json.hpp"
#include "report/summary.hpp"
#include "report/tables.hpp"
#include "scenario/layers.hpp"
#include "scenario/yaml.hpp"
#include "simulation/simulation.hpp"

namespace weft {
namespace {

OutputFile scenario_file(const Scenario& scenario) {
  constexpr const char* kSignature = "# Saved by weft";
  return {"scenario.yaml", kSignature, [&scenario](std::ostream& out) {
            out << kSignature << " in format " << kFormat << ", with every default filled in.\n"
                << to_yaml(scenario.settings);
          }};
}

std::vector<OutputFile> run_files(const Scenario& scenario, const Results& results, bool traced) {
  const auto write_trace = [&](std::ostream& out) {
    write_trace_csv(out, scenario.graph, results);
  };
  const auto write_probes = [&](std::ostream& out) { write_probes_csv(out, results); };
  const Telemetry& telemetry = results.telemetry.value();
  std::vector<OutputFile> files = {
      scenario_file(scenario),
      html::page_file(
          "run",
          [&](std::ostream& out) { write_run_page(out, scenario, results, diagnose(telemetry)); }),
      {"flows.csv", "job,src,dst,bytes,",
       [&](std::ostream& out) { write_flows_csv(out, results); }},
      {"ports.csv", "node,port,peer,",
       [&](std::ostream& out) { write_ports_csv(out, scenario.graph, results); }},
      {"trace.csv", "src,dst,qp,psn,", traced ? write_trace : std::function<void(std::ostream&)>()},
      {"probes.csv", "probe,quantity,",
       scenario.probes.empty() ? std::function<void(std::ostream&)>() : write_probes},
      {"results.json",
       "{\n  \"format\": ", [&](std::ostream& out) { out << results_json(scenario, results); }}};
  std::ranges::move(telemetry_files(telemetry), std::inserter(files, files.begin()));
  return files;
}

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

void warn_of_probes(const Results& results, bool shown) {
  if (!shown && !results.probes.empty()) {
    fmt::print(stderr, "warning: the probes' records appear only under --out or --json\n");
  }
  const auto cut = std::ranges::find(results.probes, true, &ProbeSeries::cut_short);
  if (cut == results.probes.end()) return;
  fmt::print(
      stderr,
      "warning: probe {} ran into the limit of {} points a run; narrow it with from and until\n",
      in_quotes(cut->probe), with_commas(limits::kProbePoints));
}

Exit verdict(const Results& results) {
  for (const JobResult& job : results.jobs) {
    if (!job.completed && !job.background) {
      fmt::print(stderr, "job {} did not finish: {}\n", in_quotes(job.name), printable(job.reason));
    }
  }
  if (results.corrupt == 0_B) return results.completed ? Exit::done : Exit::unfinished;
  fmt::print(stderr, "verify found {} corrupt bytes, which is a fault in weft or in a plug-in\n",
             with_commas(results.corrupt.count()));
  return Exit::failed;
}

struct RunCommand : CommonFlags {
  std::filesystem::path path;
  std::string traced_job;

  void declare(CLI::App& command) {
    command.add_option("scenario", path, "A YAML file")->required()->type_name("FILE");
    add_set(command);
    add_json(command);
    add_out(command, "Write the results, the telemetry and report.html here");
    command
        .add_option("--trace", traced_job,
                    "Show the journey of each of this job's packets; with --out, as trace.csv")
        ->type_name("JOB");
    add_threads(command,
                "The results are the same for any number. By default it follows the fabric's size");
    add_quiet(command);
  }

  Exit run() const {
    const auto started = std::chrono::steady_clock::now();
    const Scenario scenario = load_scenario(path, assignments);
    RunOptions options{.threads = threads,
                       .traced_job = find_traced_job(scenario, traced_job),
                       .telemetry = !out.empty()};
    Results results;
    results.telemetry.emplace();  // so that its files can be named before the run
    const auto files = [&] { return run_files(scenario, results, options.traced_job.has_value()); };
    const bool saves = !out.empty();
    if (saves) check_output_folder(out, files());
    warn(scenario);
    {
      ProgressLine line;
      if (!quiet && ProgressLine::has_terminal()) {
        options.on_progress = [&line](const Progress& progress) { line.show(progress); };
      }
      results = simulate(scenario, options);
    }
    const bool prints_trace = options.traced_job && !saves;
    if (json) {
      fmt::print("{}", results_json(scenario, results, !saves));
    } else {
      fmt::print("{}{}", summary_text(scenario, results),
                 prints_trace ? journeys_text(scenario.graph, results) : "");
    }
    if (saves) write_output_folder(out, files());
    std::fflush(stdout);
    if (!quiet) warn_of_probes(results, saves || json);
    if (!quiet) {
      const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - started;
      fmt::print(stderr, "{}simulated {} in {:.2f} s{}\n", json ? "" : "\n",
                 rounded(results.simulated), wall.count(),
                 saves ? "; the results are in " + printable(out.string()) : "");
      if (saves)
        fmt::print(stderr, "open {} in a browser\n", printable((out / "report.html").string()));
    }
    return verdict(results);
  }
};

}  // namespace

void add_run_command(Commands& commands) {
  commands.add<RunCommand>("run", "Simulate a scenario and print a summary");
}

}  // namespace weft
