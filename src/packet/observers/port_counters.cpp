#include "packet/observers/port_counters.hpp"

namespace weft {
namespace {

[[gnu::flatten]] void read_port(const Scenario& scenario, Fabric& fabric, Recorder& recorder,
                                NodeId node, PortId port, Time now) {
  const auto put = [&](auto column, std::int64_t value) {
    recorder.add(column, node, port, value);
  };
  const Port& link = fabric.port(node, port);
  const PortCounters counters = link.read(now);
  const FaultCounters faults = link.fault_counters();
  put(Metric::tx_bytes, counters.tx_bytes.count());
  put(Metric::tx_packets, counters.tx_packets);
  if (!scenario.graph.is_host(node)) {
    put(Metric::queue_bytes, fabric.queued(node, port).count());
    put(Metric::queue_watermark, fabric.switch_at(node).take_watermark(port).count());
  }
  put(Metric::ecn_marked, counters.ecn_marks);
  put(Metric::trimmed, counters.trims);
  put(Metric::tx_discards, counters.drops - counters.rx_discards - faults.lost_packets);
  put(Metric::rx_discards, counters.rx_discards);
  put(Metric::tx_pause, counters.pfc_pauses);
  put(Metric::rx_pause, counters.pauses_received);
  put(scenario.credits() ? Metric::xmit_wait : Metric::rx_pause_duration,
      in_ns(counters.paused_time));
  put(Metric::pause_storms, counters.pfc_storms);
  recorder.read_link(node, port, link.up(), link.rate(), faults.link_downs);
  put(Metric::crc_errors, faults.crc_errors);
  put(Sample::kMissingPackets, faults.lost_packets);
  put(Sample::kMissingBytes, faults.lost_bytes.count());
}

void read_nic(const NicCounters& counters, HostId host, Recorder& recorder) {
  recorder.add(Metric::ecn_received, host, 0, counters.marks_received);
  recorder.add(Metric::cnp_sent, host, 0, counters.cnps);
  recorder.add(Metric::cnp_handled, host, 0, counters.cnps_received);
  recorder.add(Metric::out_of_sequence, host, 0, counters.out_of_order);
  recorder.add(Metric::sequence_naks, host, 0, counters.naks_received);
  recorder.add(Metric::ack_timeouts, host, 0, counters.timeouts);
  recorder.add(Metric::retransmits, host, 0, counters.retransmits);
  recorder.add(Metric::failed_connections, host, 0, counters.failures);
}

}  // namespace

void record_counters(const Scenario& scenario, Fabric& fabric, Time now,
                     const InFlightLister& for_each_in_flight, Recorder& recorder) {
  const Graph& graph = scenario.graph;
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    if (!fabric.has(node)) continue;
    for (std::size_t port = 0; port < graph.ports(node).size(); ++port) {
      read_port(scenario, fabric, recorder, node, static_cast<PortId>(port), now);
    }
    if (!graph.is_host(node)) continue;
    read_nic(fabric.host(node).nic().counters(), node, recorder);
    recorder.read_steps(fabric.host(node).runtime());
  }
  std::int64_t* const packets = recorder.column(Sample::kMissingPackets);
  std::int64_t* const bytes = recorder.column(Sample::kMissingBytes);
  for_each_in_flight([packets, bytes, &recorder](NodeId node, const Packet& packet) {
    if (!packet.end_to_end()) return;
    const std::size_t row = recorder.row(node, packet.port);
    ++packets[row];
    bytes[row] += packet.size().count();
  });
}

}  // namespace weft
