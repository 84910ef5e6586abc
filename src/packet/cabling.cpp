#include "packet/cabling.hpp"

namespace weft {

namespace {

/// A NIC's pipelines are part of the time on the link here, but lie outside a real credit loop, so
/// credits for what they hold are added.
std::int32_t credit_blocks(const Scenario& scenario, NodeId from, NodeId to, const Cable& cable) {
  Time in_nics;
  for (const NodeId node : {from, to}) {
    in_nics += scenario.graph.is_host(node) ? scenario.nics[node].latency : Time{};
  }
  const Bytes buffer = credit_loop(scenario, from, to, cable, scenario.largest_frame).buffer;
  return static_cast<std::int32_t>(
      std::min(buffer + bytes_in(in_nics, cable.rate), 100_GB).count() / 64);
}

std::uint8_t lossless_lanes(const Scenario& scenario, const SwitchConfig& config) {
  unsigned lanes = 0;
  for (std::size_t lane = 0; lane < scenario.priorities.size(); ++lane) {
    if (config.classes.at(static_cast<std::size_t>(scenario.priorities[lane])).lossless) {
      lanes |= 1U << lane;
    }
  }
  return static_cast<std::uint8_t>(lanes);
}

}  // namespace

std::vector<PortTerms> port_terms(const Scenario& scenario, NodeId node) {
  const Graph& graph = scenario.graph;
  const Rate cuts_from = cut_through_rate(scenario, node);
  std::vector<PortTerms> ports;
  for (const Graph::End& end : graph.ports(node)) {
    const Cable& cable = graph.cable(end);
    ports.push_back({cable.rate, cable.delay, pipeline_delay(scenario, node, end.peer),
                     pipeline_delay(scenario, end.peer, node)});
    ports.back().cut_through_out = cable.rate >= cut_through_rate(scenario, end.peer);
    ports.back().cut_through_in = cable.rate >= cuts_from;
    if (!scenario.credits()) {
      if (graph.is_host(node) && !graph.is_host(end.peer)) {
        ports.back().paused_by_pfc = lossless_lanes(scenario, scenario.switch_config(end.peer));
      }
      continue;
    }
    ports.back().credits = {credit_blocks(scenario, end.peer, node, cable),
                            credit_blocks(scenario, node, end.peer, cable),
                            static_cast<std::int16_t>(blocks_of(scenario.largest_frame)),
                            static_cast<std::uint8_t>(scenario.lanes())};
  }
  return ports;
}

}  // namespace weft
