#include "packet/connections.hpp"

#include <map>

#include "packet/queue_bounds.hpp"

namespace weft {
namespace {

constexpr std::size_t kMostHooks = 200;

FabricFacts facts_of(const Scenario& scenario, const PathCosts& costs) {
  FabricFacts facts;
  if (scenario.credits()) {
    facts.lane_buffer = scenario.credits()->buffer.value_or(kUsualCreditBuffer);
  }
  Time slowest_nic;
  Bytes ack;
  for (const auto& variant : scenario.nics.variants) {
    slowest_nic = std::max(slowest_nic, variant.config.latency);
    ack = std::max(ack, variant.config.framing.ack());
  }
  const PathCost longest = costs.longest();
  facts.longest_rtt = longest.of(scenario.largest_frame) + longest.of(ack) + slowest_nic * 4;
  for (HostId host = 0; host < scenario.graph.hosts(); ++host) {
    for (const Graph::End& end : scenario.graph.ports(host)) {
      facts.fastest_host_link = std::max(facts.fastest_host_link, scenario.graph.cable(end).rate);
    }
  }
  return facts;
}

}  // namespace

Connections::Connections(const Scenario& scenario, const PathCosts& costs,
                         std::optional<JobId> traced_job, bool address_all)
    : scenario_(scenario),
      costs_(costs),
      traced_job_(traced_job),
      address_all_(address_all),
      fabric_(facts_of(scenario, costs)) {
  // Controls with the same settings share their state in a switch.
  std::map<std::string, std::uint8_t> by_settings;
  for (const Job& job : scenario.jobs) {
    for (const auto& nic : job.nics) {
      if (nic->transport.make_spray && !queues_) {
        queues_ = queue_bounds(scenario, costs, fabric_.longest_rtt);
      }
      if (!nic->control.make_switch_hook) continue;
      const auto [entry, added] = by_settings.emplace(nic->control_settings, hooks_.size());
      if (added) hooks_.push_back(&nic->control);
      if (hooks_.size() > kMostHooks) {
        refuse(job.where,
               "over {} different congestion controls use the switches; let jobs share settings",
               kMostHooks);
      }
      hook_of_[nic.get()] = entry->second;
    }
  }
}

Agreement Connections::agree(const ConnectionId& id) const {
  const Job& job = scenario_.jobs[id.job];
  const bool is_reduced = id.src == id.dst;
  const NicConfig& sender = is_reduced ? *job.reducing_nic : scenario_.nic_config(job, id.src);
  const NicConfig& receiver = is_reduced ? sender : scenario_.nic_config(job, id.dst);
  const Transport& transport = agreed_config(sender, receiver).transport;
  const bool traced = traced_job_ == id.job;
  const auto flag_if = [](bool condition, Packet::Flag flag) {
    return condition ? unsigned{flag} : 0U;
  };
  const auto hook = hook_of_.find(&sender);
  Agreement agreement{
      .transport = &transport,
      .control = &sender.control,
      .framing = {std::min(sender.framing.mtu, receiver.framing.mtu), sender.framing.header,
                  transport.ack_beyond_header},
      .retry = sender.retry_policy(transport),
      .cnp_gap = receiver.control_name == sender.control_name ? receiver.control.cnp_gap
                                                              : sender.control.cnp_gap,
      .ack_every = sender.ack_every,
      .max_rate = transport.max_rate,
      .planes = sender.planes,
      .flags = static_cast<std::uint16_t>(
          flag_if(transport.takes_any_order, Packet::kSprayable) |
          flag_if(traced, Packet::kTraced) |
          flag_if(transport.make_spray != nullptr, Packet::kTrimmable) |
          flag_if(scenario_.credits().has_value(), Packet::kCredited) |
          flag_if(scenario_.tenants.of(id.src).has_value(), Packet::kTenant) |
          flag_if(transport.kernel_latency > Time{}, Packet::kKernel)),
      .hook = hook == hook_of_.end() ? Packet::kNoHook : hook->second,
      .addressed = address_all_ || traced || job.repetition.verify ||
                   job.workload->carries_bytes() || sender.control.header.has_value(),
      .notes_repairs = !scenario_.faults.empty()};
  // Planes differ in delay, so a connection that needs its order keeps to one.
  if (!transport.takes_any_order) agreement.planes.balancing = Balancing::hash;
  return agreement;
}

std::vector<PathPlan> Connections::paths(const ConnectionId& id, const Agreement& agreement) const {
  const Framing& framing = agreement.framing;
  const Time pipelines = (scenario_.nics[id.src].latency + scenario_.nics[id.dst].latency +
                          agreement.transport->kernel_latency) *
                         2;
  const std::span<const Graph::End> ports = scenario_.graph.ports(id.src);
  FabricFacts fabric = fabric_;
  fabric.longest_rtt += agreement.transport->kernel_latency * 2;
  std::vector<PathPlan> usable;
  for (std::size_t port = 0; port < ports.size(); ++port) {
    if (const std::optional<PathCost> cost = costs_.from_port(ports[port], id.dst)) {
      const Time base_rtt = cost->of(framing.frame()) + cost->of(framing.ack()) + pipelines;
      usable.push_back({static_cast<PortId>(port),
                        {scenario_.graph.cable(ports[port]).rate, base_rtt, framing.frame(), fabric,
                         framing.mtu},
                        queues_.value_or(QueueBounds{})});
    }
  }
  return usable;
}

std::uint32_t Connections::entropy(const ConnectionId& id) const {
  return scenario_.entropy_of(id.job, id.src, id.dst, id.stream);
}

}  // namespace weft
