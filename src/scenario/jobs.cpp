#include "scenario/jobs.hpp"

#include <algorithm>
#include <map>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "scenario/fleet.hpp"
#include "scenario/layers.hpp"
#include "scenario/schema.hpp"
#include "scenario/sharp.hpp"
#include "settings/quantity_text.hpp"
#include "settings/resolve.hpp"
#include "topology/reach.hpp"

namespace weft {
namespace {

using NicConfigs = std::vector<std::shared_ptr<const NicConfig>>;

NicConfigs nics_for(const Value& job, const Fleet<NicConfig>& fleet, const Param& nic_param,
                    const Catalog& catalog) {
  Value changes(Value::Map{}, job.where());
  for (const char* key : {"transport", "cc"}) {
    if (job[key].given()) changes.edit(key) = job[key];
  }
  const std::string path = "jobs." + printable(job["name"].text());
  NicConfigs configs;
  for (const auto& variant : fleet.variants) {
    Value keys = resolve(overlay(variant.keys, changes, nic_param, path), nic_param, path);
    const std::string usual_control = catalog.transports.make(keys["transport"]).default_control;
    if (keys["transport"].kind() != variant.keys["transport"].kind() && !usual_control.empty()) {
      // The NIC's own control is for its own transport, so the job's keys start from the new one's.
      keys.edit("cc") = Value(Value::Map{{"kind", Value(usual_control)}});
      keys = resolve(overlay(keys, changes, nic_param, path), nic_param, path);
    }
    configs.push_back(std::make_shared<const NicConfig>(configure_nic(keys, catalog)));
  }
  return configs;
}

/// SHARP streams over reliable connections without congestion control. A packet is acknowledged
/// only with its sum, which waits for the last rank, so the timeout is NCCL's long one.
std::shared_ptr<const NicConfig> reducing_nic(const Fleet<NicConfig>& fleet, const Param& nic_param,
                                              const Catalog& catalog) {
  constexpr Time kNcclTimeout = 4295_ms;
  Value keys = fleet.variants[0].keys;
  keys.edit("transport") = Value(Value::Map{{"kind", Value(std::string("go-back-n"))}});
  keys.edit("cc") = Value(Value::Map{{"kind", Value(std::string("none"))}});
  NicConfig nic = configure_nic(resolve(keys, nic_param, "nic"), catalog);
  nic.timeout = kNcclTimeout;
  return std::make_shared<const NicConfig>(std::move(nic));
}

void refuse_circles(const std::vector<Job>& jobs) {
  std::vector<std::optional<std::size_t>> reached_from(jobs.size());
  for (std::size_t first = 0; first < jobs.size(); ++first) {
    std::optional<JobId> waiting = static_cast<JobId>(first);
    for (; waiting && !reached_from[*waiting]; waiting = jobs[*waiting].after) {
      reached_from[*waiting] = first;
    }
    if (!waiting || reached_from[*waiting] != first) continue;
    refuse(jobs[first].where, "after: {} waits in a circle of jobs; let one of them start freely",
           in_quotes(jobs[first].name));
  }
}

void link_predecessors(std::vector<Job>& jobs, const Value& keys,
                       const std::map<std::string, JobId>& ids) {
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const Value& after = keys.items()[index]["after"];
    if (!after.given()) continue;
    const auto found = ids.find(after.text());
    if (found == ids.end()) {
      refuse(after.where(), "after: no job is called {}; {}", in_quotes(after.text()),
             suggest(after.text(), job_names(keys)));
    }
    jobs[index].after = found->second;
  }
  refuse_circles(jobs);
}

/// These two can talk to each other, in order.
bool is_rdma(const NicConfig& nic) {
  return nic.transport.feedback == Transport::Feedback::cumulative;
}

bool has_datagrams(const Job& job) {
  return std::ranges::any_of(job.nics, [](const auto& nic) { return !nic->transport.has_acks(); });
}

void check_paths(const Job& job, const Scenario& scenario, const Reach& reach) {
  const Graph& graph = scenario.graph;
  job.workload->for_each_pair([&](HostId from, HostId to) {
    const Tenants& tenants = scenario.tenants;
    if (tenants.of(from) != tenants.of(to)) {
      refuse(job.where,
             "job {} sends from {} in {} to {} in {}, but tenants cannot reach each other; keep "
             "its hosts within one",
             in_quotes(job.name), printable(graph.name(from)), tenants.describe(from),
             printable(graph.name(to)), tenants.describe(to));
    }
    if (graph.servers().over_nvlink(from, to)) return;
    const NicConfig& sender = scenario.nic_config(job, from);
    const NicConfig& receiver = scenario.nic_config(job, to);
    if (sender.transport_name != receiver.transport_name &&
        (!is_rdma(sender) || !is_rdma(receiver))) {
      refuse(job.where,
             "job {} sends from {} with {} to {} with {}; give the job a transport of its own",
             in_quotes(job.name), printable(graph.name(from)), sender.transport_name,
             printable(graph.name(to)), receiver.transport_name);
    }
    if (reach.joins(from, to)) return;
    refuse(job.where,
           "job {} sends from {} to {}, but there is no route between them (hosts never forward); "
           "add a link or change its hosts",
           in_quotes(job.name), printable(graph.name(from)), printable(graph.name(to)));
  });
}

/// A packet has 32 bits for a stream, its queue pair and the GPU that it came from.
void check_streams(const Job& job, const Servers& servers) {
  const Volume volume = job.workload->volume();
  if (std::max(volume.streams, volume.connections) * job.queue_pairs * servers.streams_for_each() >
      0x1p32) {
    refuse(job.where, "job {} has more connections than weft can number; use fewer qps or tags",
           in_quotes(job.name));
  }
}

/// Adds up what the jobs ask for, and refuses the one that passes a limit.
class Budget {
 public:
  explicit Budget(const Scenario& scenario)
      : may_be_flows_(scenario.settings["engine"].text() != "packet" && !scenario.verify) {
    for (const Link& link : scenario.graph.links()) slowest_ = std::min(slowest_, link.cable.rate);
  }

  void charge(const Job& job) {
    const Volume volume = job.workload->volume();
    const auto iterations = static_cast<double>(job.repetition.iterations);
    const bool is_collective = job.workload->is_collective();
    // The flow engine keeps no state for a collective's connections.
    const bool is_whole = is_collective && may_be_flows_;
    double& flows = is_whole ? whole_connections_ : flows_;
    const std::int64_t limit = is_whole ? limits::kWholeConnections : limits::kFlows;
    flows += volume.connections *
             std::max<double>(job.queue_pairs, is_collective || job.background ? 1 : iterations);
    if (flows > static_cast<double>(limit)) {
      refuse(job.where,
             "with job {} there are {:.0f} flows or connections, past the limit of {}; use fewer "
             "hosts, qps or iterations",
             in_quotes(job.name), flows, with_commas(limit));
    }
    memory_ += job.repetition.verify ? volume.verify_memory : 0;
    if (memory_ > limits::kVerifiedBytes.real()) {
      refuse(job.where,
             "verify would hold {:.3g} GB of real bytes, past the limit of {}; use smaller sizes "
             "or turn verify off",
             memory_ / (1_GB).real(), to_text(limits::kVerifiedBytes));
    }
    const double senders =
        static_cast<double>(job.workload->is_collective() ? job.workload->hosts().size() : 1);
    const double sending = volume.bytes / senders * 8 / slowest_.real() * (1_s).real();
    if ((sending + (job.repetition.compute + job.repetition.barrier).real()) * iterations >
        limits::kHorizon.real()) {
      refuse(job.where,
             "job {} could run past weft's clock, which ends at 30 days; use fewer iterations or "
             "bytes",
             in_quotes(job.name));
    }
  }

 private:
  bool may_be_flows_;
  Rate slowest_ = Rate::max();
  double flows_ = 0;
  double whole_connections_ = 0;
  double memory_ = 0;
};

}  // namespace

std::vector<Job> make_jobs(const Scenario& scenario, const Param& nic_param, const Catalog& catalog,
                           const JobFiles& files) {
  const Value& listed = scenario.settings["jobs"];
  if (std::ssize(listed.items()) > limits::kJobs) {
    refuse(listed.where(), "{} jobs are past the limit of {}; put many flows in one job",
           listed.items().size(), with_commas(limits::kJobs));
  }
  const Graph& graph = scenario.graph;
  const JobKinds kinds = job_kinds();
  JobSite site{[&graph](const Value& members, const std::string& key) {
                 return select_hosts(graph, members, key);
               },
               [&graph](HostId host) { return graph.host_rate(host); },
               files,
               {},
               graph.servers(),
               can_reduce_in_switches(scenario)};
  const auto reducing = site.sharp ? reducing_nic(scenario.nics, nic_param, catalog) : nullptr;
  const NicConfigs usual_nics = nics_for({}, scenario.nics, nic_param, catalog);
  Budget budget(scenario);
  const Reach reach(graph);
  std::map<std::string, JobId> ids;
  std::vector<Job> jobs;
  for (const Value& keys : listed.items()) {
    Job& job = jobs.emplace_back();
    job.name = keys["name"].text();
    job.kind = keys.kind();
    job.where = keys.where();
    if (!ids.emplace(job.name, static_cast<JobId>(ids.size())).second) {
      refuse(keys["name"].where(), "two jobs are called {}; rename one", in_quotes(job.name));
    }
    job.start = keys["start"].time();
    job.background = keys["background"].boolean();
    job.priority = static_cast<int>(keys["priority"].integer());
    job.queue_pairs = static_cast<std::uint32_t>(keys["qps"].integer());
    // Seeded by name, so that a job's traffic stays the same when others are added.
    job.repetition = {keys["iterations"].integer(), keys["compute"].time(), scenario.barrier,
                      scenario.verify, scenario.seeds().of(job.name)};
    job.nics = keys["transport"].given() || keys["cc"].given()
                   ? nics_for(keys, scenario.nics, nic_param, catalog)
                   : usual_nics;
    job.reducing_nic = reducing;
    job.datagrams = has_datagrams(job);
    if (job.datagrams) job.repetition.verify = false;
    site.repetition = job.repetition;
    job.workload = kinds.make(keys, site);
    if (job.workload->rotates_queue_pairs()) job.queue_pairs = 1;
    if (job.datagrams && job.workload->waits_for_arrivals()) {
      refuse(job.where,
             "job {} waits for its messages to arrive, which udp does not promise; choose another "
             "transport",
             in_quotes(job.name));
    }
    budget.charge(job);
    check_streams(job, graph.servers());
    check_paths(job, scenario, reach);
  }
  link_predecessors(jobs, listed, ids);
  if (!jobs.empty() && std::ranges::all_of(jobs, &Job::background)) {
    refuse(listed.where(),
           "every job is in the background, so the run would end at once; take background off one "
           "of them");
  }
  return jobs;
}

}  // namespace weft
