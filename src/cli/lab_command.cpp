// `weft lab`: puts a fabric through the acceptance tests.
#include <fmt/ranges.h>

#include "cli/batch_command.hpp"
#include "cli/memory.hpp"
#include "studies/lab/lab.hpp"
#include "studies/lab/lab_report.hpp"

namespace weft {
namespace {

struct LabCommand : BatchCommand {
  std::vector<std::string> names;
  std::filesystem::path path;
  const CLI::Option* fabric_flag = nullptr;

  void declare(CLI::App& command) {
    command
        .add_option("tests", names,
                    fmt::format("Any of {}. All by default", fmt::join(lab_test_names(), ", ")))
        ->delimiter(',')
        ->type_name("TEST");
    fabric_flag =
        command.add_option("--fabric", path, "Test this scenario's fabric, without its jobs")
            ->type_name("FILE");
    declare_batch_flags(command, "Write results.json and report.html here");
  }

  Exit run() const {
    const std::vector<std::string> tests = choose_lab_tests(names);
    Batch batch(batch_options());
    const ScenarioSource source =
        fabric_flag->empty()
            ? ScenarioSource(default_lab_fabric(), Where("the built-in fabric"), {}, assignments)
            : ScenarioSource(path, assignments);
    const FabricUnderTest fabric(within_memory(source), batch);
    LabReport report;
    carry_out({"lab", [&] { return lab_document(fabric, report); },
               [&] { return lab_json(fabric, report); }},
              fabric.scenario().warnings, batch, [&] { report = run_lab(fabric, tests, batch); });
    if (batch.is_partial()) return Exit::unfinished;
    return report.count(LabOutcome::Verdict::failed) == 0 ? Exit::done : Exit::failed;
  }
};

}  // namespace

void add_lab_command(Commands& commands) {
  commands.add<LabCommand>("lab", "Put a fabric through an acceptance plan of eight tests");
}

}  // namespace weft
