// `weft diagnose` and `weft metrics`.
#include <chrono>
#include <cmath>
#include <iostream>

#include "cli/command.hpp"
#include "cli/delivery.hpp"
#include "core/spelling.hpp"
#include "import/cabling/known_cabling.hpp"
#include "report/diagnosis_report.hpp"
#include "report/html/page.hpp"
#include "report/text.hpp"
#include "settings/quantity_text.hpp"
#include "telemetry/counters/cabled.hpp"
#include "telemetry/folder/folder.hpp"
#include "telemetry/folder/open_metrics.hpp"
#include "telemetry/prometheus/server.hpp"

namespace weft {
namespace {

struct DiagnoseCommand : CommonFlags {
  std::vector<std::string> sources;
  std::string interval;
  std::string fabric;
  std::string prometheus;
  std::string from;
  std::string to = "now";
  std::string match;
  std::string timeout = "30s";

  void declare(CLI::App& command) {
    command
        .add_option("paths", sources,
                    "A run's folder or its telemetry, or real counters and logs. NAME=PATH names "
                    "their node")
        ->type_name("PATH");
    command.add_option("--interval", interval, "Between snapshots of real counters, like 10s")
        ->type_name("TIME")
        ->check(has_value());
    const auto add = [&](const char* flag, std::string& value, const char* type, const char* help) {
      return command.add_option(flag, value, help)->type_name(type)->check(has_value());
    };
    add("--fabric", fabric, "FILE", "A cabling dump or a scenario, which joins ports into links");
    CLI::Option* server =
        add("--prometheus", prometheus, "URL", "Read the counters on this server");
    server->needs(
        add("--from", from, "TIME", "Unix seconds, 2025-06-01T14:00:00Z or now-2h")->needs(server));
    add("--to", to, "TIME", "The end of that range; now by default")->needs(server);
    add("--match", match, "LABELS", "Only these series, like instance=~\"dgx.*\"")->needs(server);
    add("--timeout", timeout, "TIME", "For each request; 30s by default")->needs(server);
    add_json(command);
    add_out(command, "Write diagnosis.json and report.html here");
    add_quiet(command);
  }

  template <class Parse>
  static auto flag_value(const char* flag, const std::string& text, Parse parse) {
    try {
      return parse(text);
    } catch (const BadText& problem) {
      refuse(Where(fmt::format("{} {}", flag, printable(text))), "{}", problem.what());
    }
  }

  static Time positive_time(const std::string& text) {
    if (parse_time(text) <= Time{}) throw BadText("it must be above 0");
    return parse_time(text);
  }

  PrometheusQuery query() const {
    const std::int64_t now =
        std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
    const auto moment = [now](const std::string& text) { return parse_moment_ms(text, now); };
    const char* token = std::getenv("WEFT_PROMETHEUS_TOKEN");
    PrometheusQuery asked{prometheus,
                          token == nullptr ? "" : std::string(trimmed(token)),
                          flag_value("--from", from, moment),
                          flag_value("--to", to, moment),
                          match,
                          flag_value("--timeout", timeout, positive_time)};
    if (asked.to_ms <= asked.from_ms || asked.to_ms - asked.from_ms > 30 * 86'400'000LL) {
      refuse(Where("--from " + printable(from)), "it must be before --to, by at most 30 days");
    }
    return asked;
  }

  Collected collect() const {
    std::optional<Time> between;
    if (!interval.empty()) between = flag_value("--interval", interval, positive_time);
    const std::optional<Cabling> cabling =
        fabric.empty() ? std::nullopt : std::optional(read_known_cabling(fabric));
    const PrometheusQuery server = prometheus.empty() ? PrometheusQuery{} : query();
    Collected collected =
        collect_telemetry(sources, between, prometheus.empty() ? nullptr : &server);
    if (cabling) join_cabling(collected, *cabling, Where(printable(fabric)));
    return collected;
  }

  Exit run() const {
    const Collected collected = collect();
    const Diagnosis diagnosis = diagnose(collected);
    const auto data = [&] { return diagnosis_json(collected, diagnosis); };
    const auto document = [&](report::Medium medium) {
      return diagnosis_document(collected, diagnosis, medium);
    };
    Delivery(out, {report::page_file("diagnose", [&] { return document(report::Medium::page); }),
                   {"diagnosis.json",
                    fmt::format("{{\n  \"format\": {},\n  \"findings\": ", kTelemetryFormat),
                    [&](std::ostream& file) { file << data(); }}})
        .hand_over(json ? data() : as_text(document(report::Medium::text)));
    if (!quiet && !out.empty()) say("the page is {}\n", printable((out / "report.html").string()));
    return Exit::done;
  }
};

struct MetricsCommand : CommonFlags {
  std::filesystem::path path;
  double stretch = 1000;
  std::optional<std::int64_t> start;

  void declare(CLI::App& command) {
    constexpr std::int64_t kYear2100 = 4'102'444'800;
    command.add_option("path", path, "A run's folder or its telemetry")
        ->required()
        ->type_name("PATH");
    command
        .add_option("--stretch", stretch,
                    "Exported seconds for each simulated one; 1000 by default")
        ->check(CLI::Range(1., 1e9));
    command
        .add_option("--start", start,
                    "The Unix time of the first sample. By default the last is now")
        ->type_name("SECONDS")
        ->transform(whole_number(0, kYear2100));
    add_out(command, "Write metrics.om here, and not to standard output");
  }

  Exit run() const {
    if (!holds_telemetry(path)) {
      refuse(Where(printable(path.string())),
             "there is no telemetry here; name a folder that `weft run --out` wrote");
    }
    std::vector<std::string> notes;
    const Telemetry telemetry = read_telemetry(path, notes);
    warn(notes);
    if (std::isnan(stretch)) refuse(Where("--stretch"), "it must be a number from 1 to 1e9");
    MetricsClock clock{start.value_or(0) * 1000, stretch};
    if (!start) {
      const auto now =
          std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
      clock.start_ms = std::max<std::int64_t>(now - clock.ms_at(telemetry.times.back()), 0);
    }
    const auto write = [&](std::ostream& file) { write_open_metrics(file, telemetry, clock); };
    if (out.empty()) {
      write(std::cout);
    } else {
      OutputFolder(out, {metrics_file(write)}).save();
    }
    return Exit::done;
  }
};

}  // namespace

void add_telemetry_commands(Commands& commands) {
  commands.add<DiagnoseCommand>(
      "diagnose", "Name the cause of a slowdown from telemetry alone, simulated or real");
  commands.add<MetricsCommand>("metrics", "Print a run's telemetry as OpenMetrics, for Prometheus");
}

}  // namespace weft
