// `weft live`.
#include <cmath>

#include "cli/capture_flags.hpp"
#include "cli/command.hpp"
#include "cli/interruption.hpp"
#include "cli/live_display.hpp"
#include "cli/memory.hpp"
#include "cli/run_output.hpp"
#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"
#include "simulation/simulation.hpp"

namespace weft {
namespace {

/// It ends the summary, since the times in it may depend on this.
std::string pace_text(const LiveRecord& live) {
  std::string text = fmt::format(
      "The machine {} at a slowdown of {}: {} of {} datagrams left late.\n",
      live.kept_up ? "kept up" : "did not keep up", with_commas(std::llround(live.slowdown)),
      with_commas(live.late_datagrams), with_commas(live.datagrams));
  if (!live.kept_up) {
    text += live.free_running ? "That lengthens the times; raise --slowdown.\n"
                              : "The other processes waited for them, so the results still hold.\n";
  }
  if (live.rejected_datagrams + live.lost_datagrams > 0) {
    text += fmt::format("{} were damaged or malformed, and the system lost {}.\n",
                        with_commas(live.rejected_datagrams), with_commas(live.lost_datagrams));
  }
  if (live.skipped > Time{}) {
    text += fmt::format("{} of idle time was skipped.\n", rounded(live.skipped));
  }
  return text;
}

/// Takes 10000, 1e4 and 10000x.
double read_slowdown(std::string text) {
  constexpr double kMostSlowdown = 1e9;
  const Where where("--slowdown " + printable(text));
  if (text.ends_with('x') || text.ends_with('X')) text.pop_back();
  double slowdown = 0;
  try {
    slowdown = parse_number(text);
  } catch (const BadText& error) {
    refuse(where, "{}", error.what());
  }
  if (slowdown >= 1 && slowdown <= kMostSlowdown) return slowdown;
  refuse(where, "it must be from 1 to 1e9; write it like 10000, or leave it to weft");
}

struct LiveCommand : CommonFlags {
  std::filesystem::path path;
  std::optional<std::string> slowdown;
  bool free_running = false;
  bool skip_idle = false;
  CaptureFlags capture;

  void declare(CLI::App& command) {
    command.add_option("scenario", path, "A YAML file")->required()->type_name("FILE");
    command
        .add_option("--slowdown", slowdown,
                    "Run N times slower than the links. By default weft picks what the machine "
                    "can hold, and skips idle time")
        ->type_name("N");
    command.add_flag("--skip-idle", skip_idle,
                     "Under --slowdown too, do not sit out the time when no packet moves");
    command.add_flag("--free-running", free_running,
                     "Never wait for a late process, so that the machine's delays reach the "
                     "protocols");
    add_set(command);
    add_json(command);
    add_out(command, "Write the results, the telemetry and report.html here");
    capture.declare(command);
    add_quiet(command);
  }

  /// With real bytes in every message, unless `--set` says otherwise or they would be too many.
  Scenario load() const {
    const ScenarioSource source = within_memory(ScenarioSource(path));
    const Changes changes = parse_changes(assignments);
    Scenario scenario = source.load(changes);
    require_jobs(scenario);
    check_live(scenario);
    if (scenario.verify) return scenario;
    try {
      return source.load(Changes{{"verify", true}} + changes);
    } catch (const InputError& error) {
      scenario.warnings.push_back(fmt::format("packets carry zeros: {}", error.what()));
      return scenario;
    }
  }

  Results run_shown(Scenario& scenario, LiveOptions options) const {
    LiveDisplay display(scenario);
    if (!quiet) {
      options.on_status = [&display](const LiveStatus& status) { display.show(status); };
      options.on_news = [&display](const std::string& news) { display.tell(news); };
    }
    return run_live(scenario, options);
  }

  Exit run() const {
    LiveOptions options{
        .run = {.telemetry = !out.empty(), .real_headers = true, .interrupted = was_interrupted},
        .slowdown = slowdown ? std::optional(read_slowdown(*slowdown)) : std::nullopt,
        .free_running = free_running,
        .skips_idle_time = skip_idle || !slowdown};
    Scenario scenario = load();
    capture.apply(scenario, options.run);
    RunOutput output(*this, capture, scenario, path);
    catch_interruptions();
    warn(scenario.warnings);
    Results results = run_shown(scenario, options);
    const LiveRecord live = results.live.value();
    const Time simulated = results.simulated;
    output.deliver(std::move(results));
    if (!json) print_answer('\n' + pace_text(live));
    if (!quiet && json && !live.kept_up) say("{}", pace_text(live));
    return output.sign_off(
        fmt::format("ran {} live in {:.2f} s", rounded(simulated), live.wall_seconds));
  }
};

}  // namespace

void add_live_command(Commands& commands) {
  commands.add<LiveCommand>("live",
                            "Run a scenario for real, as processes that exchange UDP datagrams");
}

}  // namespace weft
