#include "analysis/compare.hpp"
#include "cli/batch_command.hpp"
#include "core/spelling.hpp"
#include "report/analysis/compare_report.hpp"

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
        ->check(CLI::Range(std::size_t{1}, kMostSeeds));
    command.add_option("--job", options.job, "The job to time and price; by default the first")
        ->type_name("JOB");
    declare_batch_flags(command, "Write results.json, runs.csv and report.html here");
  }

  Exit run() const {
    const ScenarioLoader load = file_loader(path);
    Batch batch(batch_options());
    Comparison comparison = plan_comparison(load, options, batch);
    std::vector<OutputFile> files = answer_files(
        "compare", [&] { return compare_json(comparison); },
        [&] { return compare_page(comparison); });
    files.push_back({"runs.csv", "run,seed,job,completed,",
                     [&](std::ostream& stream) { write_runs_csv(stream, comparison); }});
    check_out(files);
    print_warnings(comparison.warnings());
    run_comparison(comparison, load, batch);
    conclude(json ? compare_json(comparison) : compare_text(comparison), files, batch);
    for (const ComparedRow& row : comparison.rows) {
      if (json && !row.completed()) {
        fmt::print(stderr, "{}: {}\n", printable(row.name), printable(row.failure));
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
