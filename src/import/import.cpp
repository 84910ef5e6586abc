#include "import/import.hpp"

#include <algorithm>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "import/htsim_topology.hpp"
#include "import/import_inputs.hpp"
#include "import/ns3.hpp"
#include "import/switch_config/switch_import.hpp"
#include "scenario/scenario_file.hpp"
#include "scenario/warnings.hpp"
#include "settings/ranges.hpp"
#include "workload/traces/size_cdf.hpp"
#include "workload/traces/traffic_file.hpp"

namespace weft {
namespace {

/// The jobs of an import, and the fabric that they need.
struct ImportedJobs {
  Value list;
  std::int64_t hosts = 0;
  bool from_htsim = false;
  bool needs_servers = false;
  std::int64_t gpus_per_server = 8;

  Value& add(const std::filesystem::path& file, const char* kind) {
    std::string name = (file.has_filename() ? file : file.parent_path()).stem().string();
    std::ranges::replace(name, '.', '-');  // a dot would part the name in --set
    const auto taken = [&name](const Value& job) { return job["name"].text() == name; };
    while (std::ranges::any_of(list.items(), taken)) name += '+';
    return list.edit_items().emplace_back(map_of({{"name", name}, {"kind", std::string(kind)}}));
  }
};

Value absolute_path(const std::filesystem::path& path) {
  return Value(std::filesystem::absolute(path).string());
}

void import_flow_list(const SourceFile& file, const std::optional<Ns3Topology>& ns3,
                      ImportedJobs& jobs, Draft& draft) {
  const bool is_matrix = is_htsim_traffic(file);
  const TrafficFile traffic = is_matrix ? read_htsim_traffic(file) : read_ns3_flows(file);
  jobs.from_htsim = jobs.from_htsim || is_matrix;
  jobs.hosts = std::max(jobs.hosts, traffic.nodes);
  for (const std::string& remark : traffic.ignored) draft.note("{}: {}.", file.name(), remark);
  if (traffic.lines.empty()) return;
  Value& job = jobs.add(file.path, "trace");
  job.edit("path") = absolute_path(file.path);
  if (ns3 && !is_matrix) job.edit("node_ids") = Value(to_ranges(ns3->host_ids()));
}

void import_trace(const std::filesystem::path& path, const TraceSummary& trace, ImportedJobs& jobs,
                  Draft& draft) {
  Value& job = jobs.add(path, "trace");
  job.edit("path") = absolute_path(path);
  jobs.hosts = std::max(jobs.hosts, trace.ranks);
  jobs.needs_servers = jobs.needs_servers || trace.format == "SimAI";
  draft.note("Job {} is a {} trace of {}, which run on the first hosts.", job["name"].text(),
             trace.format, count_of(static_cast<std::size_t>(trace.ranks), "rank"));
}

void import_launch(const std::filesystem::path& path, const MegatronJob& launch,
                   ImportedJobs& jobs) {
  Value& job = jobs.add(path, "training");
  for (const auto& [key, value] : launch.keys.entries()) job.edit(key) = value;
  jobs.hosts = std::max(jobs.hosts, launch.gpus);
  jobs.needs_servers = true;
  jobs.gpus_per_server = launch.gpus_per_server;
}

void import_size_cdf(const SourceFile& file, ImportedJobs& jobs, Draft& draft) {
  constexpr double kLoad = 0.3;
  constexpr int kFlowsOfAHost = 10;
  const SizeTableUnit table = size_cdf_unit(file).value_or(SizeTableUnit{});
  const Bytes unit = table.stated.value_or(table.counts_packets ? 1460_B : 1_B);
  const Bytes mean = (1_B).scaled(read_size_cdf(file, unit).mean());
  const Time enough = wire_time(mean, 400_Gbps).scaled(kFlowsOfAHost / kLoad);
  Value& job = jobs.add(file.path, "poisson");
  job.edit("sizes") = absolute_path(file.path);
  job.edit("sizes_unit") = Value(unit);
  job.edit("load") = Value(kLoad);
  // 100 us of the smallest flows would be millions.
  const Time step = enough < 10_ns ? 10_ns : 100_us;
  job.edit("duration") =
      Value(step * std::max<std::int64_t>(divide_up(enough.count(), step.count()), 1));
  draft.note("{} gives only sizes, so the load and the duration are assumed.", file.name());
  if (table.stated) return;
  draft.warn(
      "{} states no unit, so its sizes are taken for {}, which makes the mean {}; if not, add "
      "--set jobs.{}.sizes_unit=SIZE",
      file.name(), unit == 1_B ? "bytes" : "packets of 1460B", rounded(mean), job["name"].text());
}

void assume_topology(std::int64_t hosts, Draft& draft) {
  std::int64_t k = 2;
  while (k * k * k / 4 < hosts) k += 2;
  draft.at("topology") = map_of({{"kind", std::string("fat-tree")}, {"k", k}});
  draft.note(
      "No topology was given, so this is the smallest fat tree that has {} hosts, with weft's "
      "default links.",
      hosts);
}

/// Tensor parallelism is laid out for NVLink, so such a workload gets real servers.
void assume_rails(std::int64_t hosts, std::int64_t gpus, Draft& draft) {
  constexpr std::int64_t kMostServersOnALeaf = 32;
  const std::int64_t leaves = divide_up(hosts, gpus * kMostServersOnALeaf);
  const std::int64_t on_a_leaf = std::max<std::int64_t>(divide_up(hosts, gpus * leaves), 2);
  draft.at("topology") = map_of({{"kind", std::string("rail")},
                                 {"servers", leaves * on_a_leaf},
                                 {"gpus_per_server", gpus},
                                 {"servers_per_leaf", on_a_leaf},
                                 {"spines", on_a_leaf}});
  draft.note(
      "No topology was given, so this is a rail fabric of {}-GPU servers, without oversubscription "
      "and with weft's default links.",
      gpus);
}

/// Adaptive routing is usual from HDR on.
void assume_infiniband(const CablePlan& plan, Draft& draft) {
  if (!plan.tables.empty()) return draft.set("platform", std::string("infiniband"));
  std::vector<Rate> rates;
  rates.reserve(plan.wires.size());
  for (const CablePlan::Wire& wire : plan.wires) rates.push_back(wire.rate.value_or(400_Gbps));
  const bool adaptive = commonest(rates) >= 200_Gbps;
  draft.set("platform", std::string(adaptive ? "infiniband-ar" : "infiniband"));
  draft.note(
      "The dump does not say how the fabric routes, so {} is assumed. For {}, set platform: {}.",
      adaptive ? "adaptive routing" : "static routing",
      adaptive ? "static routes" : "adaptive routing", adaptive ? "infiniband" : "infiniband-ar");
}

Scenario load_draft(const Draft& draft, const std::string& sources) {
  return ScenarioSource(draft.text(), Where(printable("the scenario from " + sources)), {}, {},
                        false)
      .load();
}

std::vector<std::string> switch_names(const Graph& graph) {
  std::vector<std::string> names;
  for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) names.push_back(graph.name(node));
  return names;
}

/// The fabric, where neither htsim's nor ns-3's file gave one.
void import_fabric(CablePlan plan, const std::vector<SwitchProfile>& profiles,
                   const ImportedJobs& jobs, Draft& draft) {
  constexpr std::int64_t kHostsForAnyJob = 16;
  if (plan.wires.empty() && jobs.needs_servers) {
    return assume_rails(jobs.hosts, jobs.gpus_per_server, draft);
  }
  if (plan.wires.empty() && (jobs.hosts > 0 || profiles.empty())) {
    return assume_topology(jobs.hosts > 0 ? jobs.hosts : kHostsForAnyJob, draft);
  }
  if (plan.wires.empty()) cable_from_ports(profiles, plan, draft);
  if (plan.infiniband) assume_infiniband(plan, draft);
  apply_ports(profiles, plan, draft);
  import_cable_plan(std::move(plan), draft);
}

void follow_htsim(bool has_topology, Draft& draft) {
  if (!has_topology) draft.set("switch.latency", Time{});
  draft.at("nic") = map_of({{"latency", Time{}}, {"header", 64_B}});
  draft.note(
      "As in htsim: 64 B of header and no NIC delay. Its files name no transport or congestion "
      "control.");
}

}  // namespace

ImportedScenario import_files(const std::vector<std::filesystem::path>& paths,
                              const std::vector<std::string>& assignments) {
  std::vector<std::string> names;
  names.reserve(paths.size());
  for (const std::filesystem::path& path : paths) {
    names.push_back((path.has_filename() ? path : path.parent_path()).filename().string());
  }
  const std::string sources = some_of(names, 8);
  Draft draft;
  draft.note("Imported from {}. What is not set here has weft's default: `weft check` shows it.",
             sources);
  draft.set("name", std::filesystem::path(names[0]).stem().string());
  const ImportInputs inputs = sort_inputs(paths, draft);
  const bool is_cluster = !inputs.cabling.wires.empty() || !inputs.switches.empty();

  std::optional<Ns3Topology> ns3;
  if (inputs.topology && is_htsim_topology(*inputs.topology)) {
    import_htsim_topology(*inputs.topology, draft);
  } else if (inputs.topology) {
    ns3 = read_ns3_topology(*inputs.topology);
    import_ns3_topology(*ns3, draft);
  }
  if (inputs.ns3_config) import_ns3_config(*inputs.ns3_config, *ns3, draft);

  ImportedJobs jobs;
  for (const SourceFile& file : inputs.flow_lists) import_flow_list(file, ns3, jobs, draft);
  for (const SourceFile& file : inputs.size_cdfs) import_size_cdf(file, jobs, draft);
  for (const auto& [path, trace] : inputs.traces) import_trace(path, trace, jobs, draft);
  for (const auto& [path, launch] : inputs.launches) import_launch(path, launch, jobs);
  if (!inputs.topology && !is_cluster && !jobs.list.given()) {
    refuse(Where(printable(paths[0].string())).at_line(1),
           "this has neither a topology nor any flow; import config.txt, or a file that has some");
  }

  const std::vector<SwitchProfile> profiles = make_profiles(inputs.switches, inputs.cabling, draft);
  if (!inputs.topology) import_fabric(inputs.cabling, profiles, jobs, draft);
  if ((inputs.topology || jobs.from_htsim) && !ns3 && !is_cluster) {
    follow_htsim(inputs.topology.has_value(), draft);
  }
  if (!profiles.empty()) {
    import_switches(profiles, switch_names(load_draft(draft, sources).graph), draft);
  }
  if (!inputs.launches.empty()) {
    draft.set("topology.gpu", std::string("h100"));
    draft.note("A launch command does not name its GPU, so an H100 is assumed.");
  }
  if (jobs.list.given()) draft.at("jobs") = jobs.list;
  if (!assignments.empty()) draft.assign(assignments);

  // The files must also fit each other.
  const Scenario scenario = load_draft(draft, sources);
  for (const std::string& warning : find_warnings(scenario)) draft.add_warning(warning);
  return {draft.text(), draft.warnings()};
}

}  // namespace weft
