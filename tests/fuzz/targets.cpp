#include "targets.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "core/spelling.hpp"
#include "import/cabling/known_cabling.hpp"
#include "import/import.hpp"
#include "import/import_inputs.hpp"
#include "import/ns3.hpp"
#include "import/switch_config/switch_import.hpp"
#include "io/capture.hpp"
#include "io/words.hpp"
#include "packet/frames/datagram.hpp"
#include "report/diagnosis_report.hpp"
#include "scenario/layers.hpp"
#include "scenario/scenario.hpp"
#include "scenario/scenario_file.hpp"
#include "scenario/schema.hpp"
#include "scenario/warnings.hpp"
#include "settings/ranges.hpp"
#include "settings/yaml.hpp"
#include "studies/replay/baseline.hpp"
#include "telemetry/counters/cabled.hpp"
#include "telemetry/counters/collected.hpp"
#include "telemetry/folder/folder.hpp"
#include "telemetry/nccl_tests/nccl_log.hpp"
#include "workload/model/model_config.hpp"
#include "workload/traces/readers.hpp"
#include "workload/traces/size_cdf.hpp"
#include "workload/traces/trace_file.hpp"
#include "workload/traces/traffic_file.hpp"

namespace weft::fuzz {
namespace {

SourceFile as_file(std::string_view input, const Scratch& scratch) {
  return SourceFile::read(scratch.lay_out(input, {"input"})[0], {});
}

/// What is read must print as text that reads the same.
void quantities(std::string_view input, const Scratch& /*scratch*/) {
  int readings = 0;
  const auto attempt = [&](auto parse) {
    std::optional<decltype(parse(input))> value;
    try {
      value = parse(input);
    } catch (const BadText&) {
      return;
    }
    ++readings;
    const std::string text = Value(*value).text();
    WEFT_CHECK(parse(text) == *value, "{} does not read as what was printed", text);
  };
  attempt(parse_time);
  attempt(parse_bytes);
  attempt(parse_rate);
  attempt(parse_number);
  attempt(parse_integer);
  attempt(parse_boolean);
  attempt([](std::string_view text) { return fmt::format("{}m", parse_metres(text)); });
  if (readings == 0) refuse({}, "it is no quantity");
}

void ranges(std::string_view input, const Scratch& /*scratch*/) {
  const auto expand = [](const std::string& text) {
    return expand_members(Value(text), "hosts", "hosts", 500, [](const std::string& name) {
      // The hosts are called n000 to n499.
      const bool is_host = name.size() == 4 && name[0] == 'n' && is_digits(name.substr(1));
      if (!is_host) return std::vector<std::uint32_t>();
      return std::vector{static_cast<std::uint32_t>(std::stoul(name.substr(1)))};
    });
  };
  const std::vector<std::uint32_t> hosts = expand(std::string(input));
  WEFT_CHECK(expand(to_ranges(hosts)) == hosts, "{} reads as other hosts", to_ranges(hosts));
}

/// A fuzzed path must open nothing. The files that jobs name have their own targets.
class NoFiles final : public JobFiles {
 public:
  Traffic trace(const Value& path,
                const std::vector<std::optional<HostId>>& /*hosts*/) const override {
    deny(path);
  }
  std::unique_ptr<TaskPlan> tasks(const Value& path, std::size_t /*hosts*/,
                                  const Gpu& /*gpu*/) const override {
    deny(path);
  }
  std::vector<std::byte> bytes(const Value& path, const Value& /*to*/) const override {
    deny(path);
  }
  SizeDistribution sizes(const Value& path, std::optional<Bytes> /*unit*/) const override {
    deny(path);
  }

 private:
  [[noreturn]] static void deny(const Value& path) { refuse(path.where(), "there are no files"); }
};

/// A fabric that is within weft's limits can take seconds to build, which would pass for a hang.
bool is_small(const Value& topology) {
  double size = 1;
  for (const auto& [key, value] : topology.entries()) {
    const auto count = static_cast<double>(value.value_or(std::int64_t{1}));
    size *= key == "k" ? count * count * count : std::max(count, 1.0);
  }
  return size <= 5000;
}

/// The first line holds a `--set`, if it starts with one.
void scenario(std::string_view input, const Scratch& scratch) {
  static const Catalog catalog = builtin_catalog();
  static const Param schema = scenario_schema(catalog);
  constexpr std::string_view kSet = "# --set ";
  const SourceFile file = as_file(input, scratch);
  std::vector<std::string> assignments;
  if (file.text.starts_with(kSet)) {
    assignments.push_back(file.text.substr(0, file.text.find('\n')).substr(kSet.size()));
  }
  std::vector<std::string> warnings;
  const Value written = parse_yaml(file.text, file.where());
  Value settings = resolve_scenario(
      apply_changes(written, parse_changes(assignments), schema, warnings), schema);
  if (is_small(settings["topology"])) {
    find_warnings(make_scenario(std::move(settings), catalog, NoFiles()));
  }
}

void flows(std::string_view input, const Scratch& scratch) {
  const SourceFile file = as_file(input, scratch);
  (is_htsim_traffic(file) ? read_htsim_traffic : read_ns3_flows)(file);
}

void size_cdf(std::string_view input, const Scratch& scratch) {
  const double mean = read_size_cdf(as_file(input, scratch), 1460_B).mean();
  WEFT_CHECK(mean >= 0 && mean <= 2 * limits::kMessageSize.real(), "the mean is {}", mean);
}

/// ns-3's configuration names other files. It has its own target, which opens none.
std::vector<std::filesystem::path> files_to_import(std::string_view input, const Scratch& scratch) {
  std::vector<std::filesystem::path> files = scratch.lay_out(input, {"a", "b", "c"});
  for (const std::filesystem::path& path : files) {
    const SourceFile file = SourceFile::read(path, {});
    if (is_ns3_config(file)) refuse(file.where(), "there are no files");
  }
  return files;
}

void whole_import(std::string_view input, const Scratch& scratch) {
  import_files(files_to_import(input, scratch));
}

/// Cabling and switches' files, short of loading the scenario, which takes most of an import's
/// time.
void cluster(std::string_view input, const Scratch& scratch) {
  Draft draft;
  ImportInputs inputs = sort_inputs(files_to_import(input, scratch), draft);
  CablePlan& plan = inputs.cabling;
  const std::vector<SwitchProfile> profiles = make_profiles(inputs.switches, plan, draft);
  if (plan.wires.empty() && profiles.empty()) refuse({}, "it describes no cluster");
  if (plan.wires.empty()) cable_from_ports(profiles, plan, draft);
  apply_ports(profiles, plan, draft);
  import_cable_plan(plan, draft);
  if (!profiles.empty()) import_switches(profiles, {profiles[0].label, "other"}, draft);
}

void ns3(std::string_view input, const Scratch& scratch) {
  const std::vector<std::filesystem::path> files = scratch.lay_out(input, {"topology", "config"});
  const Ns3Topology topology = read_ns3_topology(SourceFile::read(files[0], {}));
  if (topology.nodes > 5000) return;
  Draft draft;
  import_ns3_topology(topology, draft);
  if (files.size() > 1) import_ns3_config(SourceFile::read(files[1], {}), topology, draft);
  draft.text();
}

void megatron(std::string_view input, const Scratch& scratch) {
  Draft draft;
  draft.at("jobs") = read_megatron_launch(as_file(input, scratch), draft).keys;
  draft.text();
}

void model_config(std::string_view input, const Scratch& scratch) {
  const Transformer model = read_model(Value(scratch.lay_out(input, {"config.json"})[0].string()));
  WEFT_CHECK(model.parameters() > 0 && std::isfinite(model.training_flops(1e8)), "it has no size");
  if (!model.experts) return;
  const double reached = places_reached(*model.experts, model.experts->count);
  WEFT_CHECK(reached > 0 && std::isfinite(reached), "a token reaches {} experts", reached);
}

void read_tasks(const std::filesystem::path& path) {
  const std::optional<TraceSummary> summary = recognise_trace(path);
  if (!summary) refuse({}, "it is no trace");
  if (summary->ranks <= 5000) read_trace(path, {}, 8);
}

void text_trace(std::string_view input, const Scratch& scratch) {
  read_tasks(scratch.lay_out(input, {"input"})[0]);
}

void chakra(std::string_view input, const Scratch& scratch) {
  read_tasks(scratch.lay_out(input, {"t.0.et", "t.1.et", "t.2.et"})[0]);
}

void counters(std::string_view input, const Scratch& scratch) {
  const std::vector<std::filesystem::path> files = scratch.lay_out(input, {"a", "b", "c"});
  collect_telemetry({files.begin(), files.end()});
}

/// Each line goes to at most one output, and keeps its number.
void captures(std::string_view input, const Scratch& scratch) {
  const SourceFile file = as_file(input, scratch);
  const auto lines = std::ranges::count(file.text, '\n') + 1;
  std::set<int> taken;
  for (const ToolOutput& output : split_capture(file, Headings::part_it)) {
    for (const int number : output.file.line_numbers) {
      WEFT_CHECK(number <= lines && taken.insert(number).second, "line {} is astray", number);
    }
  }
  counters(input, scratch);
}

/// Cabling, and then two files of counters, through every rule. A scenario has its own target.
void cabled_counters(std::string_view input, const Scratch& scratch) {
  const std::vector<std::filesystem::path> files = scratch.lay_out(input, {"fabric", "1", "2"});
  if (lower_case(SourceFile::read(files[0], {}).text).find("topology") != std::string::npos) {
    refuse({}, "it may be a scenario");
  }
  Collected collected = collect_telemetry({files.begin() + 1, files.end()});
  join_cabling(collected, read_known_cabling(files[0]), {});
  diagnosis_json(collected, diagnose(collected));
}

/// A log, and then its baseline.
void baseline(std::string_view input, const Scratch& scratch) {
  const std::vector<std::filesystem::path> files = scratch.lay_out(input, {"log", "baseline"});
  const auto runs_in = [](const std::filesystem::path& path) {
    return read_nccl_log(SourceFile::read(path, {}));
  };
  baseline_json("", compare_with_baseline(runs_in(files[0]), runs_in(files.back()), nullptr));
}

void nccl_tests(std::string_view input, const Scratch& scratch) {
  read_nccl_log(as_file(input, scratch));
}

void telemetry(std::string_view input, const Scratch& scratch) {
  scratch.lay_out(input, {"manifest.json", "devices.csv", "cabling.csv", "ports.csv", "nics.csv",
                          "fec.csv", "events.csv", "nccl-inspector.log"});
  std::vector<std::string> notes;
  read_telemetry(scratch.path(), notes);
}

/// Decoding writes the frame again, so this covers the writer too. The outer CRC is appended here.
void datagram(std::string_view input, const Scratch& /*scratch*/) {
  constexpr std::uint32_t kHosts = 8;
  const auto given = std::as_bytes(std::span(input));
  ByteString bytes(given.begin(), given.end());
  OctetWriter(bytes).put<4>(frame_crc(given));
  for (const bool segment_routed : {false, true}) {
    const auto arrival = DatagramCodec({{1, 3}, segment_routed}, kHosts, 4).decode(bytes, {});
    if (!arrival) continue;
    const Packet& packet = arrival->packet;
    WEFT_CHECK(packet.lane < 2 && packet.src < kHosts && packet.dst < kHosts,
               "a packet of another fabric passed");
    return;
  }
  refuse({}, "it is no datagram");
}

// weft tells formats apart by their content, so some targets differ only in their seeds.
constexpr auto kTargets = std::to_array<Target>({{"quantities", quantities},
                                                 {"ranges", ranges},
                                                 {"scenario", scenario},
                                                 {"flows", flows},
                                                 {"size-cdf", size_cdf},
                                                 {"ns3", ns3},
                                                 {"import", whole_import},
                                                 {"ibnetdiscover", cluster},
                                                 {"dot", cluster},
                                                 {"labs", cluster},
                                                 {"simai-topology", cluster},
                                                 {"nvue", cluster},
                                                 {"sonic", cluster},
                                                 {"goal", text_trace},
                                                 {"simai", text_trace},
                                                 {"chakra", chakra},
                                                 {"counters", counters},
                                                 {"nccl-tests", nccl_tests},
                                                 {"captures", captures},
                                                 {"prometheus", counters},
                                                 {"cabled-counters", cabled_counters},
                                                 {"iblinkinfo", cluster},
                                                 {"slurm", cluster},
                                                 {"dump-fts", whole_import},
                                                 {"baseline", baseline},
                                                 {"telemetry", telemetry},
                                                 {"datagram", datagram},
                                                 {"megatron", megatron},
                                                 {"model-config", model_config}});

}  // namespace

std::span<const Target> targets() { return kTargets; }

bool accepts(const Target& target, std::string_view input, const Scratch& scratch) {
  try {
    target.read(input, scratch);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace weft::fuzz
