// Reads the results that nccl-tests writes with -J.
#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "io/json.hpp"
#include "telemetry/nccl_tests/nccl_log.hpp"
#include "telemetry/nccl_tests/nccl_row.hpp"

namespace weft {
namespace {

/// A figure that was not measured is null, or "nan".
double json_figure(const ParsedJson& object, const char* key, double most) {
  const double figure =
      object.contains(key) && object[key].is_number() ? object[key].get<double>() : 0;
  if (figure < 0 || figure > most) {
    throw BadText(fmt::format("{} is {}, which cannot be", key, figure));
  }
  return figure;
}

std::uint32_t json_index(const ParsedJson& object, const char* key) {
  return static_cast<std::uint32_t>(json_figure(object, key, limits::kHosts));
}

void read_json_config(const ParsedJson& document, NcclRun& run) {
  const ParsedJson& config = document.at("config");
  run.gpus_per_process =
      std::max(json_index(config, "nthreads"), 1U) * std::max(json_index(config, "ngpus"), 1U);
  for (const ParsedJson& device : config.value("devices", ParsedJson::array())) {
    run.ranks.push_back(
        {device.value("hostname", ""), json_index(device, "device"), json_index(device, "group")});
    run.gpu = device.value("device_info", run.gpu);
  }
  for (const ParsedJson& setting : document.value("env", ParsedJson::array())) {
    const auto text = setting.get<std::string>();
    const std::size_t equals = text.find('=');
    if (text.starts_with("NCCL_") && equals != std::string::npos) {
      run.environment[text.substr(0, equals)] = text.substr(equals + 1);
    }
  }
}

void read_json_run(const ParsedJson& document, NcclRun& run) {
  constexpr double kLargest = 1e15;
  read_json_config(document, run);
  const auto program = document.at("args").at(0).get<std::string>();
  run.collective = collective_in(program.substr(program.rfind('/') + 1));
  run.is_named = !run.collective.empty();
  for (const ParsedJson& result : document.at("results")) {
    const ParsedJson& half = result.at("out_of_place");
    const ParsedJson& other = result.contains("in_place") ? result["in_place"] : half;
    const NcclRun::Row row{
        Bytes(static_cast<std::int64_t>(json_figure(result, "size", kLargest))),
        json_figure(half, "time", kLargest) +
            (half.contains("time") ? 0 : json_figure(half, "cpu_time", kLargest)),
        json_figure(half, "bus_bw", kLargest),
        json_figure(half, "nwrong", kLargest) + json_figure(other, "nwrong", kLargest) >= 1};
    if (row.time_us <= 0) throw BadText("a result has no out-of-place time");
    run.rows.push_back(row);
  }
  for (const ParsedJson& error : document.value("errors", ParsedJson::array())) {
    if (error.is_string() && run.failure.empty()) run.failure = error.get<std::string>();
  }
  run.has_footer = true;
}

}  // namespace

NcclRun read_nccl_json(const SourceFile& file) {
  NcclRun run;
  const std::size_t start = file.text.find('{');
  run.failed_at = run.where = file.where(start);
  try {
    const std::string text = file.text.substr(start, file.text.rfind('}') + 1 - start);
    const auto error = read_json(text, [&](const ParsedJson& all) { read_json_run(all, run); });
    if (error && error->offset) {
      refuse(file.where(start + *error->offset),
             "this is not valid JSON; did the test end early, or write two runs into one file?");
    }
    if (error) throw BadText(printable(error->what.substr(0, 200)));
  } catch (const BadText& problem) {
    refuse(run.where, "{}; give the file as nccl-tests wrote it with -J", problem.what());
  }
  return run;
}

}  // namespace weft
