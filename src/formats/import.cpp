#include "formats/import.hpp"

#include <algorithm>

#include "core/ranges.hpp"
#include "core/spelling.hpp"
#include "formats/htsim_topology.hpp"
#include "formats/ns3.hpp"
#include "formats/scenario_file.hpp"
#include "formats/traffic_file.hpp"

namespace weft {
namespace {

struct Inputs {
  std::optional<SourceFile> config;
  std::optional<SourceFile> topology;
  std::vector<SourceFile> traffic;
};

Inputs sort_inputs(const std::vector<std::filesystem::path>& paths) {
  Inputs inputs;
  for (const std::filesystem::path& path : paths) {
    SourceFile file = SourceFile::read(path, {});
    const Where where = Where(printable(path.string())).at_line(1);
    const auto only = [&](std::optional<SourceFile>& slot, const char* what) {
      if (slot) {
        refuse(where, "this is a second {}, after {}; import one at a time", what,
               printable(slot->path.string()));
      }
      slot = std::move(file);
    };
    const bool is_matrix = is_htsim_traffic(file);
    if (!is_matrix && is_ns3_config(file)) {
      only(inputs.config, "configuration");
    } else if (!is_matrix && (is_htsim_topology(file) || is_ns3_topology(file))) {
      only(inputs.topology, "topology");
    } else if (is_matrix || is_ns3_flows(file)) {
      inputs.traffic.push_back(std::move(file));
    } else {
      refuse(where,
             "weft does not know this format; it reads htsim's .cm and .topo files, and the "
             "config, topology and flow files of the HPCC ns-3 simulator");
    }
  }
  if (!inputs.config) return inputs;
  if (!inputs.topology) inputs.topology = ns3_companion(*inputs.config, "TOPOLOGY_FILE");
  if (!inputs.topology || is_htsim_topology(*inputs.topology)) {
    refuse(Where(printable(inputs.config->path.string())),
           "it needs an ns-3 topology; set TOPOLOGY_FILE, or import that file with it");
  }
  if (inputs.traffic.empty()) {
    if (std::optional<SourceFile> flows = ns3_companion(*inputs.config, "FLOW_FILE")) {
      inputs.traffic.push_back(std::move(*flows));
    }
  }
  return inputs;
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

Value trace_job(const SourceFile& file, const TrafficFile& traffic, const Value& earlier_jobs,
                Draft& draft) {
  std::string name = file.path.stem().string();
  std::ranges::replace(name, '.', '-');  // a dot would part the name in --set
  const auto taken = [&name](const Value& job) { return job["name"].text() == name; };
  while (std::ranges::any_of(earlier_jobs.items(), taken)) name += '+';
  for (const std::string& remark : traffic.ignored) {
    draft.note("{}: {}.", file.path.filename().string(), remark);
  }
  return map_of({{"name", name},
                 {"kind", std::string("trace")},
                 {"path", std::filesystem::absolute(file.path).string()}});
}

}  // namespace

std::string import_files(const std::vector<std::filesystem::path>& paths,
                         const std::vector<std::string>& assignments) {
  const Inputs inputs = sort_inputs(paths);
  Draft draft;
  std::string sources;
  for (const std::filesystem::path& path : paths) {
    sources += (sources.empty() ? "" : ", ") + path.filename().string();
  }
  draft.note("Imported from {}. What is not set here has weft's default: `weft check` shows it.",
             sources);
  draft.set("name", paths[0].stem().string());

  std::optional<Ns3Topology> ns3;
  if (inputs.topology && is_htsim_topology(*inputs.topology)) {
    import_htsim_topology(*inputs.topology, draft);
  } else if (inputs.topology) {
    ns3 = read_ns3_topology(*inputs.topology);
    import_ns3_topology(*ns3, draft);
  }
  if (inputs.config) import_ns3_config(*inputs.config, *ns3, draft);

  Value jobs;
  std::int64_t hosts = 0;
  bool from_htsim = inputs.topology && !ns3;
  for (const SourceFile& file : inputs.traffic) {
    const bool is_matrix = is_htsim_traffic(file);
    const TrafficFile traffic = is_matrix ? read_htsim_traffic(file) : read_ns3_flows(file);
    from_htsim = from_htsim || (is_matrix && !ns3);
    hosts = std::max(hosts, traffic.nodes);
    Value job = trace_job(file, traffic, jobs, draft);
    if (ns3 && !is_matrix) job.edit("node_ids") = Value(to_ranges(ns3->host_ids()));
    if (!traffic.lines.empty()) jobs.edit_items().push_back(std::move(job));
  }
  if (!inputs.topology && !jobs.given()) {
    refuse(Where(printable(paths[0].string())).at_line(1),
           "this has neither a topology nor any flow; import config.txt, or a file that has some");
  }
  if (!inputs.topology) assume_topology(hosts, draft);
  if (from_htsim) {
    if (!inputs.topology) draft.set("switch.latency", Time{});
    draft.at("nic") = map_of({{"latency", Time{}}, {"header", 64_B}});
    draft.note(
        "As in htsim: 64 B of header and no NIC delay. Its files name no transport or congestion "
        "control.");
  }
  if (jobs.given()) draft.at("jobs") = jobs;

  if (!assignments.empty()) draft.assign(assignments);

  // The files must also fit each other.
  load_scenario_text(draft.text(), Where(printable("the scenario from " + sources)), {}, {}, false);
  return draft.text();
}

}  // namespace weft
