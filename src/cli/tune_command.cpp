// `weft tune`: searches for better ECN and congestion-control settings.
#include "cli/batch_command.hpp"
#include "cli/memory.hpp"
#include "core/spelling.hpp"
#include "studies/compare/compare.hpp"
#include "studies/tune/tune.hpp"
#include "studies/tune/tune_report.hpp"

namespace weft {
namespace {

struct TuneCommand : BatchCommand {
  std::filesystem::path path;
  TuneOptions options;

  void declare(CLI::App& command) {
    command.add_option("scenario", path, "A YAML file")->required()->type_name("FILE");
    command.add_option("--budget", options.budget, "The most runs, those that confirm included")
        ->transform(whole_number(1, kMostComparedRuns).description(""))
        ->capture_default_str();
    command
        .add_option(
            "--seeds", options.seeds,
            "Fresh seeds on which to confirm the winner; by default a twentieth of the budget")
        ->transform(whole_number(1, kMostComparedRuns).description(""));
    command.add_option("--job", options.job, "The job to speed up; by default the first")
        ->type_name("JOB")
        ->check(has_value());
    const auto add_limit = [&command](const char* flag, std::string& text, const char* help) {
      command.add_option(flag, text, help)->type_name("LIMIT")->check(has_value());
    };
    add_limit(
        "--max-latency", options.limits.latency,
        "For every job's p99 latency: a rise, like 25%, or a time. By default 10% or 5us more");
    add_limit("--max-queue", options.limits.queue,
              "For the peak queue: a rise, or a size. By default 10% or 5us of a host's rate more");
    add_limit("--max-slowdown", options.limits.slowdown,
              "How much slower any other job may get. By default 5%");
    declare_batch_flags(command, "Write results.json and report.html here");
  }

  Exit run() const {
    Tuning tuning = plan_tuning(within_memory(ScenarioSource(path, assignments)), options);
    Batch batch(batch_options());
    carry_out({"tune", [&] { return tune_document(tuning); }, [&] { return tune_json(tuning); }},
              tuning.scenario->warnings, batch, [&] { run_tuning(tuning, options, batch); });
    if (batch.is_partial()) return Exit::unfinished;
    if (tuning.verdict != Tuning::Verdict::unfinished) return Exit::done;
    if (json) say("{}\n", printable(tuning.before.failure));
    return Exit::unfinished;
  }
};

}  // namespace

void add_tune_command(Commands& commands) {
  commands.add<TuneCommand>("tune",
                            "Search ECN and congestion-control settings for the shortest job time");
}

}  // namespace weft
