#include <fmt/format.h>

#include "analysis/lab/lab.hpp"
#include "cli/batch_command.hpp"
#include "report/analysis/lab_report.hpp"

namespace weft {
namespace {

struct LabCommand : BatchCommand {
  std::vector<std::string> names;
  std::filesystem::path fabric;
  const CLI::Option* fabric_flag = nullptr;

  void declare(CLI::App& command) {
    command
        .add_option("tests", names,
                    fmt::format("Any of {}. All by default", fmt::join(lab_test_names(), ", ")))
        ->delimiter(',')
        ->type_name("TEST");
    fabric_flag =
        command.add_option("--fabric", fabric, "Test this scenario's fabric, without its jobs")
            ->type_name("FILE");
    declare_batch_flags(command, "Write results.json and report.html here");
  }

  Exit run() const {
    const std::vector<std::string> tests = choose_lab_tests(names);
    Batch batch(batch_options());
    const Bench bench(fabric_flag->empty()
                          ? text_loader(default_lab_fabric(), Where("the built-in fabric"), {})
                          : file_loader(fabric),
                      batch);
    LabReport report;
    const std::vector<OutputFile> files = answer_files(
        "lab", [&] { return lab_json(bench, report); }, [&] { return lab_page(bench, report); });
    check_out(files);
    warn(bench.fabric());
    report = run_lab(bench, tests, batch);
    conclude(json ? lab_json(bench, report) : lab_text(bench, report), files, batch);
    return report.count(LabOutcome::Verdict::failed) == 0 ? Exit::done : Exit::failed;
  }
};

}  // namespace

void add_lab_command(Commands& commands) {
  commands.add<LabCommand>("lab", "Put a fabric through an acceptance plan of eight tests");
}

}  // namespace weft
