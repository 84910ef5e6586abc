#include "cli/run_output.hpp"

#include <algorithm>
#include <ostream>

#include "core/spelling.hpp"
#include "formats/telemetry/folder.hpp"
#include "report/html/pages.hpp"
#include "report/json.hpp"
#include "report/summary.hpp"
#include "report/tables.hpp"
#include "scenario/yaml.hpp"

namespace weft {
namespace {

OutputFile scenario_file(const Scenario& scenario) {
  constexpr const char* kSignature = "# Saved by weft";
  return {"scenario.yaml", kSignature, [&scenario](std::ostream& out) {
            out << kSignature << " in format " << kFormat << ", with every default filled in.\n"
                << to_yaml(scenario.settings);
          }};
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

void write_carried_files(const Scenario& scenario, const Results& results) {
  for (std::size_t id = 0; id < scenario.jobs.size(); ++id) {
    const std::filesystem::path to = scenario.jobs[id].workload->destination();
    const JobResult& job = results.jobs[id];
    if (to.empty() || !job.completed || results.corrupt > 0_B) continue;
    const auto write = [&job](std::ostream& out) {
      out.write(reinterpret_cast<const char*>(job.delivered.data()), std::ssize(job.delivered));
    };
    write_output_folder(std::filesystem::absolute(to).parent_path(),
                        {{to.filename().string(), "", write}});
  }
}

}  // namespace

RunOutput::RunOutput(const CommonFlags& flags, const Scenario& scenario, bool traced,
                     MoreFiles more)
    : flags_(flags), scenario_(scenario), traced_(traced), more_(std::move(more)) {
  if (flags.out.empty()) return;
  Results none;
  none.telemetry.emplace();
  check_output_folder(flags.out, files(none, scenario));
}

std::vector<OutputFile> RunOutput::files(const Results& results, const Scenario& as_run) const {
  const Scenario& scenario = scenario_;
  const auto write_trace = [&](std::ostream& out) {
    write_trace_csv(out, scenario.graph, results);
  };
  const auto write_probes = [&](std::ostream& out) { write_probes_csv(out, results); };
  const Telemetry& telemetry = results.telemetry.value();
  std::vector<OutputFile> files = {
      scenario_file(scenario),
      html::page_file(
          "run",
          [&](std::ostream& out) { write_run_page(out, as_run, results, diagnose(telemetry)); }),
      {"flows.csv", "job,src,dst,bytes,",
       [&](std::ostream& out) { write_flows_csv(out, results); }},
      {"ports.csv", "node,port,peer,",
       [&](std::ostream& out) { write_ports_csv(out, scenario.graph, results); }},
      {"trace.csv", "src,dst,qp,psn,",
       traced_ ? write_trace : std::function<void(std::ostream&)>()},
      {"probes.csv", "probe,quantity,",
       scenario.probes.empty() ? std::function<void(std::ostream&)>() : write_probes},
      {"results.json",
       "{\n  \"format\": ", [&](std::ostream& out) { out << results_json(scenario, results); }}};
  std::ranges::move(telemetry_files(telemetry), std::inserter(files, files.begin()));
  if (more_) std::ranges::move(more_(results), std::inserter(files, files.begin()));
  return files;
}

void RunOutput::deliver(const Results& results, const Scenario* as_run) const {
  const bool saves = !flags_.out.empty();
  if (flags_.json) {
    fmt::print("{}", results_json(scenario_, results, !saves));
  } else {
    fmt::print("{}{}", summary_text(scenario_, results),
               saves ? "" : journeys_text(scenario_.graph, results));
  }
  write_carried_files(scenario_, results);
  if (saves) {
    write_output_folder(flags_.out, files(results, as_run == nullptr ? scenario_ : *as_run));
  }
  std::fflush(stdout);
  if (!flags_.quiet) warn_of_probes(results, saves || flags_.json);
}

void RunOutput::sign_off(const std::string& what) const {
  if (flags_.quiet) return;
  fmt::print(stderr, "{}{}", flags_.json ? "" : "\n", what);
  if (!flags_.out.empty()) {
    fmt::print(stderr, "; the results are in {}\nopen {} in a browser",
               printable(flags_.out.string()), printable((flags_.out / "report.html").string()));
  }
  fmt::print(stderr, "\n");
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

}  // namespace weft
