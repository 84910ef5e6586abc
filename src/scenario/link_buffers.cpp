#include "scenario/link_buffers.hpp"

#include "scenario/scenario.hpp"

namespace weft {

Time pipeline_delay(const Scenario& scenario, NodeId from, NodeId to) {
  const Graph& graph = scenario.graph;
  return (graph.is_host(from) ? scenario.nics[from].latency : Time{}) +
         (graph.is_host(to) ? scenario.nics[to].latency : scenario.switch_config(to).latency);
}

Rate cut_through_rate(const Scenario& scenario, NodeId node) {
  const Graph& graph = scenario.graph;
  if (graph.is_host(node) || !scenario.switch_config(node).cut_through) return Rate::max();
  Rate fastest;
  for (const Graph::End& end : graph.ports(node)) {
    fastest = std::max(fastest, graph.cable(end).rate);
  }
  return fastest;
}

Bytes pfc_headroom(Rate rate, Time cable_delay, Time pipeline_in, Bytes largest_frame) {
  // The frame that crossed the threshold, one that the pause waits behind, and one that the
  // peer has begun; the pause itself; and a round trip of cable and pipeline.
  return largest_frame * 3 + kPauseFrame + bytes_in(cable_delay * 2 + pipeline_in, rate);
}

CreditLoop credit_loop(const Scenario& scenario, NodeId from, NodeId to, const Cable& cable,
                       Bytes frame) {
  const Graph& graph = scenario.graph;
  frame = std::max(frame, 64_B);
  const Bytes cost = 64_B * blocks_of(frame);
  const Time round_trip = cable.delay * 2 + wire_time(frame, cable.rate) +
                          (graph.is_host(to) ? Time{} : scenario.switch_config(to).latency);
  const std::int64_t frames = divide_up(bytes_in(round_trip, cable.rate).count(), frame.count());
  // A packet keeps its credits while it queues, so a buffer that just covers the loop would stall
  // at the first short queue.
  const Bytes ample = std::max(cost * (frames + frames / 10 + 1), kUsualCreditBuffer);

  const NodeId owner = graph.is_host(to) ? from : to;  // a NIC has the buffer of its switch
  const Bytes buffer =
      (graph.is_host(owner) ? scenario.credits() : scenario.switch_config(owner).credits)
          ->buffer.value_or(ample);
  return {buffer, cost * frames,
          std::min(rate_of(frame * (buffer.count() / cost.count()), round_trip), cable.rate)};
}

}  // namespace weft
