#include "scenario/sharp.hpp"

#include <algorithm>

#include "core/spelling.hpp"
#include "topology/reduction_trees.hpp"
#include "workload/nccl/procedure.hpp"

namespace weft {
namespace {

/// One for each queue pair of each channel.
std::vector<std::vector<ReductionTrees::Member>> reducing_groups(const Procedure& procedure,
                                                                 const Job& job,
                                                                 const Servers& servers) {
  std::vector<std::vector<ReductionTrees::Member>> groups;
  for (const auto& channel : procedure.reduced_connections()) {
    for (std::uint32_t part = 0; part < job.queue_pairs; ++part) {
      auto& group = groups.emplace_back();
      for (const auto& [gpu, stream] : channel) {
        group.emplace_back(servers.nic_of(gpu),
                           servers.nic_stream(gpu, gpu, stream * job.queue_pairs + part));
      }
    }
  }
  return groups;
}

void check_joined(const Scenario& scenario, const Job& job,
                  std::span<const ReductionTrees::Member> group) {
  const Graph& graph = scenario.graph;
  for (const auto& member : group) {
    if (scenario.routes->reaches(graph.ports(member.first)[0].peer, group[0].first)) continue;
    refuse(job.where,
           "job {} has switches add up the data of {} and {}, but no route joins them; add a link, "
           "or choose another algorithm",
           in_quotes(job.name), printable(graph.name(member.first)),
           printable(graph.name(group[0].first)));
  }
}

}  // namespace

bool can_reduce_in_switches(const Scenario& scenario) {
  const Graph& graph = scenario.graph;
  const auto reduces = [](const auto& variant) { return variant.config.sharp; };
  if (!std::ranges::all_of(scenario.switches.variants, reduces)) return false;
  for (HostId host = 0; host < graph.hosts(); ++host) {
    const std::span<const Graph::End> ports = graph.nic_ports(host);
    if (ports.size() > 1 || (ports.size() == 1 && graph.is_host(ports[0].peer))) return false;
  }
  return true;
}

void plant_reduction_trees(Scenario& scenario) {
  std::vector<std::uint32_t> load(scenario.graph.links().size());
  for (Job& job : scenario.jobs) {
    if (!job.reducing_nic) continue;
    const auto trees = std::make_shared<ReductionTrees>();
    job.workload->for_each_procedure([&](const Procedure& procedure) {
      for (const auto& group : reducing_groups(procedure, job, scenario.graph.servers())) {
        if (trees->has(group[0])) continue;  // another size has the same channel
        check_joined(scenario, job, group);
        trees->add(scenario.graph, *scenario.routes, group, load);
      }
    });
    job.trees = trees;
  }
}

}  // namespace weft
