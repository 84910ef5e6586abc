#include "telemetry/metric.hpp"

#include <array>

namespace weft {

const MetricInfo& info(Metric metric) {
  using enum MetricInfo::Type;
#define WEFT_BIN(k) \
  { "fec_bin" #k, counter, "Codewords with " #k " corrected symbols" }
  static constexpr std::array<MetricInfo, kMetrics> kTable = {{
      {"tx_bytes", counter, "Bytes sent, with headers"},
      {"tx_packets", counter, "Packets sent"},
      {"rx_bytes", counter, "Bytes received whole"},
      {"rx_packets", counter, "Packets received whole"},
      {"queue_bytes", gauge, "The egress queue, over all priorities"},
      {"queue_watermark_bytes", watermark, "The longest egress queue since the last sample"},
      {"ecn_marked_packets", counter, "Packets that the egress queue marked"},
      {"trimmed_packets", counter, "Packets cut down to their header"},
      {"tx_discards", counter, "Packets dropped where they would have left"},
      {"rx_discards", counter, "Packets dropped on arrival, for want of buffer or of a route"},
      {"tx_pause", counter, "Times that this port paused its peer"},
      {"rx_pause", counter, "Times that its peer paused this port"},
      {"rx_pause_duration_ns", counter, "How long its peer has paused this port"},
      {"pfc_storms", counter, "Times that the PFC watchdog emptied a queue"},
      {"port_xmit_wait_ns", counter, "How long a lane has been out of credits"},
      {"link_up", gauge, "1 while the link is up"},
      {"speed_mbps", gauge, "The speed at which the port runs"},
      {"link_down_events", counter, "Times that the link went down"},
      {"rx_crc_errors", counter, "Frames that arrived damaged"},
      {"fec_corrected_bits", counter, "Bit errors before FEC"},
      {"fec_corrected_codewords", counter, "Codewords that FEC repaired"},
      {"fec_uncorrectable_codewords", counter, "Codewords that FEC could not repair"},
      {"np_ecn_marked_roce_packets", counter, "Marked packets that the NIC received"},
      {"np_cnp_sent", counter, "CNPs that the NIC sent"},
      {"rp_cnp_handled", counter, "CNPs that the NIC obeyed"},
      {"out_of_sequence", counter, "Packets that reached the NIC beyond a gap"},
      {"packet_seq_err", counter, "NAKs that the NIC received"},
      {"local_ack_timeout_err", counter, "Retransmission timeouts"},
      {"roce_adp_retrans", counter, "Packets that the NIC sent again"},
      {"req_cqe_error", counter, "Connections that the NIC gave up"},
      {"steps", counter, "Iterations that the host has finished, of those in which it computed"},
      {"step_compute_ns", counter, "How long its GPU computed in those iterations"},
      {"rx_bits_phy", counter, "Bits that the physical layer received, idle or busy"},
      {"symbol_error", counter, "Symbol errors that FEC left"},
      {"link_error_recovery", counter, "Times that the link retrained without going down"},
      {"tx_pause_duration_ns", counter, "How long this port has paused its peer"},
      {"rx_errors", counter, "Frames that were refused for any reason but their size"},
      {"out_of_buffer", counter, "Packets for which software had posted no receive"},
      {"fec_correctable_symbols", gauge, "The most symbols of a codeword that FEC can correct"},
      {"port_xmit_wait", counter, "Ticks in which the port had data but could not send"},
      WEFT_BIN(1),
      WEFT_BIN(2),
      WEFT_BIN(3),
      WEFT_BIN(4),
      WEFT_BIN(5),
      WEFT_BIN(6),
      WEFT_BIN(7),
      WEFT_BIN(8),
      WEFT_BIN(9),
      WEFT_BIN(10),
      WEFT_BIN(11),
      WEFT_BIN(12),
      WEFT_BIN(13),
      WEFT_BIN(14),
      WEFT_BIN(15),
  }};
#undef WEFT_BIN
  return kTable.at(static_cast<std::size_t>(metric));
}

}  // namespace weft
