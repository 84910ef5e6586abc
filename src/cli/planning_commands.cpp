// `weft design` and `weft availability`: which fabric to build, and what its failures take.
#include "cli/batch_command.hpp"
#include "cli/memory.hpp"
#include "core/limits.hpp"
#include "settings/quantity_text.hpp"
#include "settings/resolve.hpp"
#include "studies/availability/availability_report.hpp"
#include "studies/compare/compare.hpp"
#include "studies/design/design_report.hpp"

namespace weft {
namespace {

double number_of(const std::string& flag, const std::string& text, double least, double most) {
  try {
    return resolve_scalar(Value(text), param::number("", "", "").range(least, most)).number();
  } catch (const BadText& problem) {
    refuse(Where(flag), "{}", problem.what());
  }
}

/// The flags of both commands.
struct PlanningCommand : BatchCommand {
  std::filesystem::path path;

  template <class Options>
  void declare_rows(CLI::App& command, Options& options) {
    command.add_option("scenario", path, "A YAML file")->required()->type_name("FILE");
    CLI::Option* vary =
        add_vary(command, options.varied,
                 "A key's values, like platform=roce-ecmp,mrc. Several make a grid");
    command.add_flag("--variants", options.variants, "Do it for each of the scenario's variants")
        ->excludes(vary);
    command.add_option("--job", options.job, "The job to time and price; by default the first")
        ->type_name("JOB")
        ->check(has_value());
  }
};

struct DesignCommand : PlanningCommand {
  DesignOptions given;
  std::string within = "3%";

  void declare(CLI::App& command) {
    command
        .add_option("--within", within,
                    "How much slower than the fastest design the chosen one may be")
        ->type_name("SHARE")
        ->capture_default_str()
        ->check(has_value());
    command
        .add_option("--gpus", given.gpus, "Design for this many GPUs; by default the scenario's")
        ->transform(whole_number(2, limits::kHosts));
    command
        .add_option(
            "--planes", given.planes,
            "The numbers of planes to try, like 1,2,4; by default those that the chip allows")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->transform(whole_number(1, limits::kHostPorts));
    command
        .add_option("--seeds", given.seeds, "Run each design on this many seeds, and take the mean")
        ->transform(whole_number(1, kMostSeeds));
    declare_rows(command, given);
    declare_batch_flags(command, "Write results.json, designs.csv and report.html here");
  }

  Exit run() const {
    DesignOptions options = given;
    options.within = number_of("--within", within, 0, 100);
    if (is_bare_number(within) && options.within >= 1) {
      refuse(Where("--within"), "{0} would allow {1:g}% more time; write {0}% or {1:g}%",
             printable(within), 100 * options.within);
    }
    const ScenarioSource source = within_memory(ScenarioSource(path, assignments));
    Batch batch(batch_options());
    DesignStudy study = plan_designs(source, options, batch);
    carry_out({"design",
               [&] { return design_document(study, options.within); },
               [&] { return design_json(study, options.within); },
               {{"designs.csv", kDesignsColumns,
                 [&](std::ostream& stream) { write_designs_csv(stream, study); }}}},
              study.warnings, batch, [&] { run_designs(study, source, options, batch); });
    if (batch.is_partial()) return Exit::unfinished;
    if (!study.designs.empty()) return Exit::done;
    if (json) say("no design ran its jobs to the end: {}\n", printable(study.left_out[0].left_out));
    return Exit::unfinished;
  }
};

struct AvailabilityCommand : PlanningCommand {
  AvailabilityOptions given;
  std::string days = "30";

  void declare(CLI::App& command) {
    constexpr std::int64_t kMostSamples = 100;
    command.add_option("--days", days, "For how long the job runs")
        ->type_name("NUMBER")
        ->capture_default_str()
        ->check(has_value());
    command.add_option("--samples", given.samples, "At how many places each failure is simulated")
        ->transform(whole_number(1, kMostSamples))
        ->capture_default_str();
    declare_rows(command, given);
    declare_batch_flags(command, "Write results.json, causes.csv and report.html here");
  }

  Exit run() const {
    AvailabilityOptions options = given;
    options.days = number_of("--days", days, 0.01, 36'500);
    AvailabilityStudy study =
        plan_availability(within_memory(ScenarioSource(path, assignments)), options);
    Batch batch(batch_options());
    carry_out({"availability",
               [&] { return availability_document(study); },
               [&] { return availability_json(study); },
               {{"causes.csv", kCausesColumns,
                 [&](std::ostream& stream) { write_causes_csv(stream, study); }}}},
              study.warnings, batch, [&] { run_availability(study, options, batch); });
    return exit_for(study.rows, batch);
  }
};

}  // namespace

void add_planning_commands(Commands& commands) {
  commands.add<DesignCommand>("design",
                              "Find the cheapest fabric that is fast enough for the jobs");
  commands.add<AvailabilityCommand>(
      "availability", "Price what failures and checkpoints take from a job over weeks");
}

}  // namespace weft
