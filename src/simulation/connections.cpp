#include "simulation/connections.hpp"

namespace weft {

Agreement Connections::agree(const ConnectionId& id) const {
  const Job& job = scenario_.jobs[id.job];
  const NicConfig& sender = scenario_.nic_config(job, id.src);
  const NicConfig& receiver = scenario_.nic_config(job, id.dst);
  // A pair tolerates reordering only if both ends do, and then the window is the receiver's.
  const Transport& transport =
      sender.transport.takes_any_order ? receiver.transport : sender.transport;
  const bool traced = traced_job_ == id.job;
  return {.transport = &transport,
          .control = &sender.control,
          .framing = {std::min(sender.framing.mtu, receiver.framing.mtu), sender.framing.header},
          .retry = {sender.timeout.value_or(transport.default_timeout), sender.retries},
          .ack_every = sender.ack_every,
          .flags = static_cast<std::uint16_t>((transport.takes_any_order ? Packet::kSprayable : 0) |
                                              (traced ? Packet::kTraced : 0)),
          .addressed = traced || scenario_.verify};
}

std::vector<PathPlan> Connections::paths(const ConnectionId& id) const {
  const Framing framing = agree(id).framing;
  const Time pipelines = (scenario_.nics[id.src].latency + scenario_.nics[id.dst].latency) * 2;
  const std::span<const Graph::End> ports = scenario_.graph.ports(id.src);
  std::vector<PathPlan> usable;
  for (std::size_t port = 0; port < ports.size(); ++port) {
    if (const std::optional<PathCost> cost = costs_.from_port(ports[port], id.dst)) {
      usable.push_back({static_cast<PortId>(port),
                        cost->of(framing.frame()) + cost->of(framing.ack()) + pipelines});
    }
  }
  return {usable[pick(mix(entropy(id)), usable.size())]};
}

std::uint32_t Connections::entropy(const ConnectionId& id) const {
  return static_cast<std::uint32_t>(
      scenario_.jobs[id.job].repetition.seed.of(id.src).of(id.dst).of(id.stream).value());
}

PathCosts make_path_costs(const Scenario& scenario) {
  std::vector<Time> latency;
  for (std::uint32_t index = 0; index < scenario.graph.switches(); ++index)
    latency.push_back(scenario.switches[index].latency);
  return {scenario.graph, std::move(latency)};
}

}  // namespace weft
