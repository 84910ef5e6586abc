#include "cli/run_output.hpp"

#include <algorithm>
#include <ostream>

#include "core/spelling.hpp"
#include "io/replacement.hpp"
#include "report/html/page.hpp"
#include "report/json.hpp"
#include "report/run_report.hpp"
#include "report/summary.hpp"
#include "report/tables.hpp"
#include "settings/yaml.hpp"
#include "telemetry/folder/folder.hpp"
#include "telemetry/folder/open_metrics.hpp"

namespace weft {
namespace {

OutputFile scenario_file(const Scenario& scenario, std::filesystem::path original) {
  const std::string signature = fmt::format("{}{},", kSavedScenario, kFormat);
  const auto write = [&scenario, signature](std::ostream& out) {
    out << signature << " with every default filled in.\n" << to_yaml(scenario.settings);
  };
  return {"scenario.yaml", signature, write, true, std::move(original)};
}

void warn_of_probes(const Results& results, bool shown) {
  if (!shown && !results.probes.empty()) {
    say("warning: the probes' records appear only under --out or --json\n");
  }
  const auto cut = std::ranges::find(results.probes, true, &ProbeSeries::cut_short);
  if (cut == results.probes.end()) return;
  say("warning: probe {} ran into the limit of {} points a run; narrow it with from and until\n",
      in_quotes(cut->probe), with_commas(limits::kProbePoints));
}

void write_carried_files(const Scenario& scenario, const Results& results) {
  for (std::size_t id = 0; id < scenario.jobs.size(); ++id) {
    const std::filesystem::path to = scenario.jobs[id].workload->destination();
    const JobResult& job = results.jobs[id];
    if (to.empty() || !job.completed || results.corrupt > 0_B) continue;
    const std::filesystem::path target = weakly_canonical(absolute(to));
    Replacement replacement(target.parent_path());
    replacement.add(target, [&job](std::ostream& out) {
      out.write(reinterpret_cast<const char*>(job.delivered.data()), std::ssize(job.delivered));
    });
    replacement.commit();
  }
}

}  // namespace

RunOutput::RunOutput(const CommonFlags& flags, const CaptureFlags& capture,
                     const Scenario& scenario, const std::filesystem::path& path, bool traced)
    : flags_(flags),
      capture_(capture),
      scenario_(scenario),
      delivery_(flags.out, files(path, traced)) {}

std::vector<OutputFile> RunOutput::files(const std::filesystem::path& path, bool traced) {
  using Write = std::function<void(std::ostream&)>;
  const Telemetry& telemetry = results_.telemetry.emplace();
  const auto page = [this] {
    return report::run_document(*as_run_, results_, report::diagnose_run(results_));
  };
  const Write flows = [this](std::ostream& out) { write_flows_csv(out, results_); };
  const Write ports = [this](std::ostream& out) {
    write_ports_csv(out, scenario_.graph, results_);
  };
  const Write trace = [this](std::ostream& out) {
    write_trace_csv(out, scenario_.graph, results_);
  };
  const Write probes = [this](std::ostream& out) { write_probes_csv(out, results_); };
  const Write document = [this](std::ostream& out) { out << results_json(scenario_, results_); };
  std::vector<OutputFile> files = telemetry_files(telemetry);
  files.insert(
      files.end(),
      {metrics_file(),
       capture_.file(scenario_, results_),
       scenario_file(scenario_, flags_.assignments.empty() ? path : ""),
       report::page_file("run", page),
       {"flows.csv", kFlowsColumns, flows},
       {"ports.csv", kPortsColumns, ports},
       {"trace.csv", kTraceColumns, traced ? trace : nullptr},
       {"probes.csv", kProbesColumns, scenario_.probes.empty() ? nullptr : probes},
       {"results.json", fmt::format("{{\n  \"format\": {},\n  \"name\": ", kFormat), document}});
  return files;
}

void RunOutput::deliver(Results results, const Scenario* as_run) {
  const bool saves = !flags_.out.empty();
  if (saves) results.telemetry.value().partial = results.interrupted;
  results_ = std::move(results);
  if (as_run != nullptr) as_run_ = as_run;
  std::string answer =
      flags_.json ? results_json(scenario_, results_, !saves) : summary_text(scenario_, results_);
  if (!flags_.json && !saves) answer += journeys_text(scenario_.graph, results_);
  try {
    write_carried_files(scenario_, results_);
  } catch (...) {
    delivery_.hand_over(answer, results_.interrupted);
    throw;
  }
  delivery_.hand_over(answer, results_.interrupted);
  if (flags_.quiet) return;
  warn_of_probes(results_, saves || flags_.json);
  capture_.warn(results_);
}

Exit RunOutput::sign_off(const std::string& what) const {
  if (flags_.quiet) return verdict();
  say("{}{}", flags_.json ? "" : "\n", what);
  if (const std::filesystem::path folder = delivery_.folder(); !folder.empty()) {
    say("; the results are in {}\nopen {} in a browser", printable(folder.string()),
        printable((folder / "report.html").string()));
  }
  say("\n");
  return verdict();
}

Exit RunOutput::verdict() const {
  if (results_.interrupted) delivery_.tell_of_interruption();
  for (const JobResult& job : results_.jobs) {
    if (job.completed || job.background || results_.interrupted) continue;
    say("job {} did not finish: {}\n", in_quotes(job.name), printable(job.stop.text()));
  }
  if (results_.corrupt == 0_B) return results_.completed ? Exit::done : Exit::unfinished;
  say("verify found {} corrupt bytes, which is a fault in weft or in a plug-in\n",
      with_commas(results_.corrupt.count()));
  return Exit::failed;
}

}  // namespace weft
