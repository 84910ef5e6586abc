#include "analysis/tune/tune.hpp"
#include "cli/batch_command.hpp"
#include "core/spelling.hpp"
#include "report/analysis/tune_report.hpp"

namespace weft {
namespace {

struct TuneCommand : BatchCommand {
  std::filesystem::path path;
  TuneOptions options;

  void declare(CLI::App& command) {
    command.add_option("scenario", path, "A YAML file")->required()->type_name("FILE");
    command.add_option("--budget", options.budget, "The most runs, those that confirm included")
        ->check(CLI::PositiveNumber.description(""))
        ->capture_default_str();
    command
        .add_option(
            "--seeds", options.seeds,
            "Fresh seeds on which to confirm the winner; by default a twentieth of the budget")
        ->check(CLI::PositiveNumber.description(""));
    command.add_option("--job", options.job, "The job to speed up; by default the first")
        ->type_name("JOB");
    declare_batch_flags(command, "Write results.json and report.html here");
  }

  Exit run() const {
    const ScenarioLoader load = file_loader(path);
    Tuning tuning = plan_tuning(load, options);
    const std::vector<OutputFile> files = answer_files(
        "tune", [&] { return tune_json(tuning); }, [&] { return tune_page(tuning); });
    check_out(files);
    warn(*tuning.scenario);
    Batch batch(batch_options());
    run_tuning(tuning, load, options, batch);
    conclude(json ? tune_json(tuning) : tune_text(tuning), files, batch);
    if (tuning.verdict != Tuning::Verdict::unfinished) return Exit::done;
    if (json) fmt::print(stderr, "{}\n", printable(tuning.before.failure));
    return Exit::unfinished;
  }
};

}  // namespace

void add_tune_command(Commands& commands) {
  commands.add<TuneCommand>("tune",
                            "Search ECN and congestion-control settings for the shortest job time");
}

}  // namespace weft
