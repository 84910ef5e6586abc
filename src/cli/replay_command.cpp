// `weft replay`: simulates the runs of an nccl-tests log.
#include <algorithm>

#include "cli/batch_command.hpp"
#include "cli/memory.hpp"
#include "cli/replay_baseline.hpp"
#include "core/spelling.hpp"
#include "io/document.hpp"
#include "studies/replay/replay.hpp"
#include "studies/replay/replay_report.hpp"
#include "telemetry/nccl_tests/nccl_log.hpp"

namespace weft {
namespace {

struct ReplayCommand : BatchCommand {
  std::filesystem::path log;
  std::filesystem::path fabric;
  std::string max_size;
  std::string hosts;
  std::string collective;
  BaselineFlags earlier;

  void declare(CLI::App& command) {
    command.add_option("log", log, "The output of nccl-tests, of one run or several")
        ->required()
        ->type_name("FILE");
    command
        .add_option("--fabric", fabric,
                    "A scenario of the cluster that ran it. Its jobs are not run")
        ->type_name("SCENARIO");
    command
        .add_option("--max-size", max_size,
                    "The largest row to simulate, like 1GiB. By default all, or under engine: "
                    "packet as far as takes a few seconds")
        ->type_name("SIZE")
        ->check(has_value());
    command
        .add_option("--hosts", hosts,
                    "The hosts in rank order. By default those of the servers that the log names")
        ->type_name("HOSTS")
        ->check(has_value());
    command
        .add_option("--collective", collective,
                    "Replay only this test, or say which one a log without names holds")
        ->type_name("NAME")
        ->check(has_value());
    declare_batch_flags(command, "Write results.json and report.html here");
    earlier.declare(command);
  }

  ReplayOptions options() const {
    ReplayOptions chosen;
    if (!max_size.empty()) {
      const Value size(max_size, Where("--max-size " + printable(max_size)));
      if (chosen.max_size.emplace(read_as(size, "the size", parse_bytes)) <= 0_B) {
        refuse(size.where(), "it must be above 0, like 1GiB");
      }
    }
    if (!hosts.empty()) chosen.hosts = Value(hosts, Where("--hosts " + printable(hosts)));
    chosen.collective = lower_case(collective);
    std::erase_if(chosen.collective, [](char letter) { return letter == '_' || letter == '-'; });
    if (!collective.empty() && std::ranges::count(nccl_collectives(), chosen.collective) == 0) {
      refuse(Where("--collective " + printable(collective)), "no test has that name; {}",
             suggest(collective, nccl_collectives()));
    }
    std::vector<std::string> for_job;
    std::ranges::copy_if(assignments, std::back_inserter(for_job), is_for_job);
    chosen.job_changes = parse_changes(for_job);
    return chosen;
  }

  static bool is_for_job(const std::string& assignment) {
    return lower_case(trimmed(assignment)).starts_with("jobs.");
  }

  std::vector<NcclRun> read_runs() const {
    std::vector<std::string> damaged;
    std::vector<NcclRun> runs = read_nccl_log(SourceFile::read(log, {}), &damaged);
    warn(damaged);
    if (std::ranges::any_of(runs, [](const NcclRun& run) { return !run.rows.empty(); })) {
      return runs;
    }
    if (runs[0].failure.empty()) {
      refuse(runs[0].where,
             "the log stops before its first row; the test hung or was killed, or the file is cut "
             "short");
    }
    refuse(
        runs[0].failed_at,
        "the test failed before its first row ({}); run it again with NCCL_DEBUG=WARN to see why",
        printable(runs[0].failure));
  }

  Exit run() const {
    const ReplayOptions chosen = options();
    if (earlier.is_asked(fabric)) return earlier.run(*this, log, fabric, chosen.collective);
    std::vector<NcclRun> logged = read_runs();
    std::vector<std::string> for_fabric = assignments;
    std::erase_if(for_fabric, is_for_job);
    const Scenario idle =
        within_memory(ScenarioSource(fabric, for_fabric)).load({{"jobs", Value::List{}}});
    const Replay replay(std::move(logged), idle, chosen);
    const std::string name = log.filename().string();
    std::vector<ReplayedRun> runs;
    Batch batch(batch_options());
    carry_out({"replay", [&] { return replay_document(name, runs); },
               [&] { return replay_json(name, runs); }},
              idle.warnings, batch, [&] { runs = replay.run(batch); });
    return batch.is_partial() ? Exit::unfinished : exit_of(runs);
  }

  static Exit exit_of(const std::vector<ReplayedRun>& runs) {
    for (const ReplayedRun& run : runs) {
      const auto row = std::ranges::find(run.rows, 0.0, &ReplayedRow::time_us);
      if (row == run.rows.end()) continue;
      say("a simulated {} did not finish: {}\n", run.logged.collective, printable(row->unfinished));
      return Exit::unfinished;
    }
    return Exit::done;
  }
};

}  // namespace

void add_replay_command(Commands& commands) {
  commands.add<ReplayCommand>(
      "replay", "Simulate an nccl-tests log, and say whether what it measured is right");
}

}  // namespace weft
