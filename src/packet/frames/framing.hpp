// What it takes of a scenario to write its packets as real frames.
#pragma once

#include "scenario/scenario.hpp"

namespace weft {

/// Whether MRC's packets spell their route, and so have an outer header.
inline bool is_segment_routed(const Scenario& scenario) {
  return scenario.switches.variants[0].config.routing_name == "source";
}

inline bool is_in_tunnel(const Scenario& scenario, const Packet& packet, NodeId from, NodeId to) {
  return packet.has(Packet::kTenant) && !scenario.graph.is_host(from) &&
         !scenario.graph.is_host(to);
}

/// Of a packet on its way between two neighbours. `extension` may be null.
inline Bytes payload_size(const Scenario& scenario, const Packet& packet,
                          const Extension* extension, NodeId from, NodeId to) {
  if (packet.kind != PacketKind::data) return 0_B;
  if (extension != nullptr && !extension->payload.empty()) {
    return Bytes(std::ssize(extension->payload));
  }
  const Framing& framing = scenario.nic_config(scenario.jobs[packet.job], packet.src).framing;
  const Bytes tunnel = is_in_tunnel(scenario, packet, from, to) ? kTunnelHeader : 0_B;
  return std::clamp(packet.size() - framing.header - tunnel, 0_B, framing.mtu);
}

}  // namespace weft
