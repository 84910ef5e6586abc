#include "cli/replay_baseline.hpp"

#include <algorithm>

#include "core/spelling.hpp"
#include "import/cabling/known_cabling.hpp"
#include "studies/replay/baseline.hpp"
#include "telemetry/nccl_tests/nccl_log.hpp"

namespace weft {

void BaselineFlags::declare(CLI::App& command) {
  command.add_option("more", more_logs, "With --baseline, further logs or folders of them")
      ->type_name("FILE");
  command
      .add_option("--baseline", baseline,
                  "Judge against this earlier log, or folder of logs, and simulate nothing")
      ->type_name("LOG")
      ->allow_extra_args(false)
      ->excludes("--max-size", "--hosts", "--set");
}

bool BaselineFlags::is_asked(const std::filesystem::path& fabric) const {
  if (!baseline.empty()) return true;
  if (fabric.empty()) refuse({}, "--fabric is required, unless --baseline names an earlier log");
  if (!more_logs.empty()) refuse({}, "only --baseline takes several logs; replay one at a time");
  return false;
}

Exit BaselineFlags::run(const BatchCommand& flags, const std::filesystem::path& log,
                        const std::filesystem::path& fabric, const std::string& collective) const {
  std::vector<std::string> warnings;
  const auto runs_in = [&](const std::vector<std::filesystem::path>& paths) {
    std::vector<NcclRun> runs = read_nccl_logs(paths, warnings);
    std::erase_if(runs, [&](NcclRun& run) {
      if (collective.empty()) return false;
      if (run.collective.empty() || std::ranges::count(run.alternatives, collective) > 0) {
        run.collective = collective;
      }
      return run.collective != collective;
    });
    if (runs.empty()) {
      refuse(Where(printable(paths[0].string())), "there is no run of {} here; check the path",
             collective.empty() ? "nccl-tests" : collective);
    }
    return runs;
  };
  std::vector<std::filesystem::path> logs = more_logs;
  logs.insert(logs.begin(), log);
  const Cabling cabling = fabric.empty() ? Cabling() : read_known_cabling(fabric);
  const BaselineComparison comparison =
      compare_with_baseline(runs_in(logs), runs_in(baseline), fabric.empty() ? nullptr : &cabling);
  const std::string name = (log.has_filename() ? log : log.parent_path()).filename().string();
  flags.carry_out({"replay", [&] { return baseline_document(name, comparison); },
                   [&] { return baseline_json(name, comparison); }},
                  warnings, Batch(flags.batch_options()), [] {});
  return Exit::done;
}

}  // namespace weft
