// The typed scenario, which every run starts from.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "control/drains.hpp"
#include "control/faults.hpp"
#include "scenario/engine.hpp"
#include "scenario/nic_config.hpp"
#include "scenario/observation.hpp"
#include "scenario/switch_config.hpp"
#include "scenario/tenants.hpp"
#include "topology/graph.hpp"
#include "topology/routes.hpp"
#include "workload/job_kinds.hpp"

namespace weft {

struct Change;
struct ControlPlan;
class ScenarioSource;
class ReductionTrees;

/// The few distinct configurations among many devices.
template <class Config>
struct Fleet {
  struct Variant {
    Value keys;
    Config config;
  };

  std::vector<Variant> variants;
  std::vector<std::uint32_t> variant_of;  ///< for each device

  const Config& operator[](std::size_t device) const { return variants[variant_of[device]].config; }
};

struct Job {
  std::string name;
  std::string kind;
  Where where;
  Time start;
  std::optional<JobId> after;
  bool background = false;
  bool datagrams = false;  ///< nothing acknowledges its packets
  int priority = 0;
  std::uint32_t queue_pairs = 1;
  Repetition repetition;
  std::shared_ptr<const Workload> workload;
  /// For each variant of the NICs, with the job's own keys applied.
  std::vector<std::shared_ptr<const NicConfig>> nics;
  /// Both are there if switches can reduce its collectives. Those connections have this NIC.
  std::shared_ptr<const ReductionTrees> trees;
  std::shared_ptr<const NicConfig> reducing_nic;
  /// By flow, in a job that stands in for some of another's connections.
  std::vector<std::uint32_t> entropies;
};

/// A scenario that has passed every check, ready to simulate. Copies share the graph, the routes
/// and the workloads.
struct Scenario {
  /// The scenario as it would have been read with these further changes, checked again. It shares
  /// the graph, routes, plug-ins and files that they leave alone.
  Scenario with(const std::vector<Change>& changes) const;

  std::shared_ptr<const ScenarioSource> source;
  Value settings;  ///< with every default filled in
  std::string name;
  std::int64_t seed = 0;
  Time until = kNever;
  Time barrier;
  bool verify = false;
  EngineKind engine = EngineKind::packet;  ///< with `auto` decided
  std::optional<Zoom> zoom;
  double packets = 0;  ///< about how many its jobs amount to
  Graph graph;
  std::shared_ptr<const Routes> routes;
  std::shared_ptr<const PortTables>
      managed_tables;  ///< what `routes` holds, under a subnet manager
  Tenants tenants;
  Fleet<SwitchConfig> switches;
  Fleet<NicConfig> nics;
  std::vector<Job> jobs;
  std::vector<Fault> faults;
  std::optional<DrainPolicy> drain;
  Sampling sampling;
  std::vector<Probe> probes;
  std::vector<std::string> warnings;

  const SwitchConfig& switch_config(NodeId node) const { return switches[node - graph.hosts()]; }
  const NicConfig& nic_config(const Job& job, HostId host) const {
    return *job.nics[nics.variant_of[host]];
  }
  Seed seeds() const { return Seed(mix(static_cast<std::uint64_t>(seed))); }
  Seed switch_seed(NodeId node) const { return seeds().of("switches").of(node); }
  /// It stands for a connection's five-tuple.
  std::uint32_t entropy_of(JobId id, HostId src, HostId dst, std::uint32_t stream) const {
    const Job& job = jobs[id];
    if (!job.entropies.empty()) return job.entropies[stream / graph.servers().streams_for_each()];
    return static_cast<std::uint32_t>(job.repetition.seed.of(src).of(dst).of(stream).value());
  }
  ControlPlan control_plan() const;
  /// All switches agree on these two.
  const std::optional<ManagerSettings>& manager() const {
    return switches.variants[0].config.routing.manager;
  }
  const std::optional<CreditSettings>& credits() const {
    return switches.variants[0].config.credits;
  }

  /// The priorities that jobs use, rising. Each has `lanes_per_class` lanes, in this order.
  std::vector<int> priorities;
  Lane lanes_per_class = 1;
  std::size_t lanes() const { return priorities.size() * lanes_per_class; }
  /// Between switches, so with any tunnel.
  Bytes largest_frame;
};

}  // namespace weft
