// `weft compare`: runs a scenario under several settings.
#include "cli/batch_command.hpp"
#include "cli/memory.hpp"
#include "core/spelling.hpp"
#include "studies/compare/compare.hpp"
#include "studies/compare/compare_report.hpp"

namespace weft {
namespace {

struct CompareCommand : BatchCommand {
  std::filesystem::path path;
  CompareOptions options;

  void declare(CLI::App& command) {
    command.add_option("scenario", path, "A YAML file")->required()->type_name("FILE");
    command
        .add_option("--vary", options.varied,
                    "A key's values, like platform=roce-ecmp,mrc. Several make a grid. Without "
                    "any, the scenario's variants")
        ->type_name("KEY=A,B")
        ->allow_extra_args(false);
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
    Comparison comparison = plan_comparison(source, options, batch);
    const OutputFile runs{"runs.csv", "run,seed,job,completed,time_us,ideal_us,busbw_GBps,",
                          [&](std::ostream& stream) { write_runs_csv(stream, comparison); }};
    carry_out({"compare",
               [&] { return compare_document(comparison); },
               [&] { return compare_json(comparison); },
               {runs}},
              comparison.warnings(), batch, [&] { run_comparison(comparison, batch); });
    for (const ComparedRow& row : comparison.rows) {
      if (json && !row.completed() && !batch.is_partial()) {
        say("{}: {}\n", printable(row.name), printable(row.failure));
      }
    }
    if (comparison.has_internal_error) return Exit::failed;
    return comparison.completed() ? Exit::done : Exit::unfinished;
  }
};

}  // namespace

void add_compare_command(Commands& commands) {
  commands.add<CompareCommand>("compare",
                               "Run a scenario under several settings, and price the differences");
}

}  // namespace weft
