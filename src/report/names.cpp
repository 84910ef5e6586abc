#include "report/names.hpp"

#include <array>

namespace weft {

std::vector<std::pair<const char*, std::int64_t>> named_counters(const Counters& counters) {
  return {{"data_packets", counters.data_packets},
          {"retransmits", counters.retransmits},
          {"out_of_order", counters.out_of_order},
          {"timeouts", counters.timeouts},
          {"drops", counters.drops},
          {"headroom_drops", counters.headroom_drops},
          {"trims", counters.trims},
          {"ecn_marks", counters.ecn_marks},
          {"cnps", counters.cnps},
          {"pfc_pauses", counters.pfc_pauses},
          {"pfc_storms", counters.pause_storms},
          {"credit_stalls", counters.credit_stalls},
          {"table_updates", counters.table_updates},
          {"fec_corrected", counters.fec_corrected},
          {"fec_uncorrectable", counters.fec_uncorrectable},
          {"peak_queue_bytes", counters.peak_queue.count()}};
}

const char* name_of(TraceEvent::What what) {
  constexpr std::array kNames = {"sent",    "resent", "forwarded", "trimmed",
                                 "dropped", "placed", "discarded"};
  return kNames.at(static_cast<std::size_t>(what));
}

std::string peer_name(const Graph& graph, NodeId node, PortId port) {
  return graph.name(graph.ports(node)[port].peer);
}

double utilisation(const Graph& graph, const PortResult& port, Time simulated) {
  if (simulated == Time{}) return 0;
  return std::min(
      wire_time(port.counters.tx_bytes, graph.cable(graph.ports(port.node)[port.port]).rate) /
          simulated,
      1.0);
}

}  // namespace weft
