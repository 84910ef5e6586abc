// `weft compare`: runs a scenario under several settings.
#include "cli/batch_command.hpp"
#include "cli/memory.hpp"
#include "studies/compare/compare.hpp"
#include "studies/compare/compare_report.hpp"
#include "studies/neighbours/neighbours_report.hpp"

namespace weft {
namespace {

constexpr const char* kRunsSignature = "run,seed,job,completed,time_us,ideal_us,busbw_GBps,";

struct CompareCommand : BatchCommand {
  std::filesystem::path path;
  CompareOptions options;
  bool neighbours = false;

  void declare(CLI::App& command) {
    command.add_option("scenario", path, "A YAML file")->required()->type_name("FILE");
    add_vary(command, options.varied,
             "A key's values, like platform=roce-ecmp,mrc. Several make a grid. Without "
             "any, the scenario's variants");
    command.add_flag("--neighbours", neighbours,
                     "Time each job against itself alone, and name the job that slows it most");
    command
        .add_option("--seeds", options.seeds, "Run each on this many seeds, and show the spread")
        ->transform(whole_number(1, kMostSeeds));
    command.add_option("--job", options.job, "The job to time and price; by default the first")
        ->type_name("JOB")
        ->check(has_value());
    declare_batch_flags(command, "Write results.json, runs.csv and report.html here");
  }

  Exit run() const {
    const ScenarioSource source = within_memory(ScenarioSource(path, assignments));
    Batch batch(batch_options());
    if (neighbours) return compare_neighbours(source, batch);
    Comparison comparison = plan_comparison(source, options, batch);
    const OutputFile runs{"runs.csv", kRunsSignature,
                          [&](std::ostream& stream) { write_runs_csv(stream, comparison); }};
    carry_out({"compare",
               [&] { return compare_document(comparison); },
               [&] { return compare_json(comparison); },
               {runs}},
              comparison.warnings(), batch, [&] { run_comparison(comparison, batch); });
    const Exit exit = exit_for(comparison.rows, batch);
    return comparison.has_internal_error ? Exit::failed : exit;
  }

  Exit compare_neighbours(const ScenarioSource& source, Batch& batch) const {
    NeighbourStudy study = plan_neighbours(source, options);
    carry_out({"compare",
               [&] { return neighbours_document(study); },
               [&] { return neighbours_json(study); },
               {{"runs.csv", kRunsSignature}}},
              study.warnings, batch, [&] { run_neighbours(study, options, batch); });
    return exit_for(study.rows, batch);
  }
};

}  // namespace

void add_compare_command(Commands& commands) {
  commands.add<CompareCommand>("compare",
                               "Run a scenario under several settings, and price the differences");
}

}  // namespace weft
