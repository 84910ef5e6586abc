#include "flow/collective_plans.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/solo_run.hpp"
#include "workload/tasks/collective_bound.hpp"

namespace weft {
namespace {

/// If all ranks begin together.
Time least_time(const Procedure& procedure, const IdealNetwork& network) {
  std::vector<Rank> all(procedure.spec().ranks);
  std::iota(all.begin(), all.end(), 0);
  Time least;
  for (const MemberBound& member : bound_collective(procedure, network, all)) {
    least = std::max({least, member.alone, member.receiving, member.to_all});
    for (const MemberBound::Wait& wait : member.holds_up) least = std::max(least, wait.time);
  }
  return least;
}

double messages_of(const Procedure& procedure) {
  double messages = 0;
  for (const Procedure::Connection& connection :
       procedure.connections(procedure.spec().ranks - 1)) {
    messages += static_cast<double>(connection.messages());
  }
  return std::max(messages, 1.0) * procedure.spec().ranks;
}

}  // namespace

CollectivePlans::CollectivePlans(FlowFabric& fabric, double packets)
    : fabric_(fabric), messages_left_(std::clamp(packets / 200, 2e4, 2e5)) {}

/// Its steps are followed once for each shape. Another group of the same shape differs in its
/// distances, which the bound has.
Time CollectivePlans::find_time_alone(JobId job, const Procedure& procedure) {
  const Time least = least_time(procedure, fabric_.empty(job));
  const auto [entry, is_new] = stretches_.try_emplace({job, procedure.shape()}, 1);
  if (is_new && messages_of(procedure) <= messages_left_) {
    messages_left_ -= messages_of(procedure);
    const Scenario& scenario = fabric_.scenario();
    const std::vector<Time> times =
        time_alone(scenario.graph, scenario.jobs[job], procedure, &fabric_.empty(job));
    entry->second = std::max(std::ranges::max(times) / least, 1.0);
  }
  return std::max(least.scaled(entry->second), least);
}

std::pair<Footprint, Time> CollectivePlans::find_footprint(JobId job, const Procedure& procedure) {
  const Scenario& scenario = fabric_.scenario();
  const Job& owner = scenario.jobs[job];
  const std::uint32_t parts = owner.queue_pairs;
  const double nvlink = flow_rate(scenario.graph.servers().nvlink_rate);
  enum Way : std::uint32_t { nic_out, nic_in, nvlink_out, nvlink_in };
  tsl::robin_map<std::uint64_t, double> busy;
  double busiest = 1;
  const auto occupy = [&](HostId host, Way way, double picoseconds) {
    busiest = std::max(busiest, busy[pair_key(host, way)] += picoseconds);
  };
  for (Rank rank = 0; rank < procedure.spec().ranks; ++rank) {
    const HostId own = procedure.layout().host(rank);
    for (const Procedure::Connection& connection : procedure.connections(rank)) {
      const auto id_of = [&](std::uint32_t part) {
        return between_nics({connection.nic, connection.to, job, connection.stream * parts + part},
                            scenario.graph.servers());
      };
      const ConnectionId id = id_of(0);
      const Framing framing = fabric_.framing(id);
      double bytes = 0;
      double packets = 0;
      for (const auto& [size, count] : connection.on_wire) {
        const double each = static_cast<double>(count) * connection.turns;
        bytes += size.real() * each;
        packets += static_cast<double>(framing.packets(size / parts)) * each;
      }
      busiest = std::max(busiest, connection.on_channel.real());
      if (connection.is_local || connection.nic != own) {
        const HostId next = connection.is_local ? connection.to : connection.nic;
        fabric_.add_nvlink(own, next, bytes);
        occupy(own, nvlink_out, bytes / nvlink);
        occupy(next, nvlink_in, bytes / nvlink);
      }
      if (connection.is_local) continue;
      const double framed = std::max(bytes / parts + packets * framing.header.real(), 1.0);
      for (std::uint32_t part = 0; part < parts; ++part) fabric_.add(id_of(part), framed, packets);
      busiest = std::max(busiest,
                         framed / flow_rate(scenario.nic_config(owner, id.src).transport.max_rate));
      occupy(id.src, nic_out,
             std::max(framed * parts, bytes / procedure.pace()) /
                 flow_rate(scenario.graph.host_rate(id.src)));
      occupy(id.dst, nic_in, framed * parts / flow_rate(scenario.graph.host_rate(id.dst)));
    }
  }
  return {fabric_.take_footprint(!procedure.spec().is_exchange()), (1_ps).scaled(busiest)};
}

const CollectivePlan& CollectivePlans::of(JobId job, const Procedure& procedure) {
  const auto [entry, is_new] = plans_.try_emplace(&procedure);
  CollectivePlan& plan = entry->second;
  const bool is_current = std::exchange(plan.epoch, fabric_.epoch()) == fabric_.epoch();
  if (!is_new && (is_current || plan.footprint->connections == 0)) return plan;
  auto [footprint, sending] = find_footprint(job, procedure);
  if (is_new) {
    plan.alone = std::max(find_time_alone(job, procedure), procedure.launch() + sending);
    plan.tail = plan.alone - procedure.launch() - sending;
    // A ring's hops overlap, so a slow one hides the latency of all but one.
    if (procedure.is_ring()) {
      const Layout& layout = procedure.layout();
      plan.tail = std::min(plan.tail, fabric_.empty(job).completion(
                                          layout.host(0), layout.host(layout.ranks() - 1), 0_B));
    }
  }
  footprint.has_fan_in = procedure.spec().operation == Operation::all_to_all;
  footprint.limit = footprint.volume / (plan.alone - procedure.launch() - plan.tail).real();
  plan.footprint = std::make_shared<const Footprint>(std::move(footprint));
  return plan;
}

}  // namespace weft
