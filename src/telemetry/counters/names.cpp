// What each tool calls each counter.
#include <algorithm>
#include <cmath>

#include "telemetry/counters/dump.hpp"

namespace weft {
namespace {

struct CounterName {
  Metric metric;
  const char* name;  ///< # stands for any priority or lane
  int scale = 1;
  int bits = 32;  ///< a counter that stops when it is full does so at this width
};

/// Of several names for one metric, the first that a port has is used.
const std::vector<CounterName>& counter_names() {
  using enum Metric;
  constexpr int kWord = 4;
  constexpr int kNsPerUs = 1000;
  static const std::vector<CounterName> names = {
      // InfiniBand's port counters, in sysfs and perfquery.
      {tx_bytes, "port_xmit_data_64", kWord},
      {tx_bytes, "port_xmit_data", kWord},
      {rx_bytes, "port_rcv_data_64", kWord},
      {rx_bytes, "port_rcv_data", kWord},
      {tx_packets, "port_xmit_packets_64"},
      {tx_packets, "port_xmit_packets"},
      {tx_packets, "PortXmitPkts"},
      {rx_packets, "port_rcv_packets_64"},
      {rx_packets, "port_rcv_packets"},
      {rx_packets, "PortRcvPkts"},
      {symbol_errors, "symbol_error", 1, 16},
      {symbol_errors, "SymbolErrorCounter", 1, 16},
      {link_down_events, "link_downed", 1, 8},
      {link_down_events, "LinkDownedCounter", 1, 8},
      {link_recoveries, "link_error_recovery", 1, 8},
      {link_recoveries, "LinkErrorRecoveryCounter", 1, 8},
      {crc_errors, "PortLocalPhysicalErrors", 1, 16},
      {crc_errors, "port_rcv_errors", 1, 16},
      {tx_discards, "port_xmit_discards", 1, 16},
      {tx_discards, "PortSwHOQLifetimeLimitDiscards", 1, 16},
      {rx_discards, "PortBufferOverrunErrors", 1, 16},
      {xmit_wait_ticks, "port_xmit_wait"},
      // mlx5's hw_counters have weft's own names.
      // ethtool -S of mlx5. RDMA bypasses the kernel, so the physical port's counters come first.
      {tx_bytes, "tx_bytes_phy"},
      {rx_bytes, "rx_bytes_phy"},
      {tx_packets, "tx_packets_phy"},
      {rx_packets, "rx_packets_phy"},
      {tx_bytes, "tx_prio#_bytes"},
      {rx_bytes, "rx_prio#_bytes"},
      {tx_packets, "tx_prio#_packets"},
      {rx_packets, "rx_prio#_packets"},
      {tx_pause, "tx_prio#_pause"},
      {rx_pause, "rx_prio#_pause"},
      {tx_pause, "tx_pause_ctrl_phy"},
      {rx_pause, "rx_pause_ctrl_phy"},
      {tx_pause, "tx_global_pause"},
      {rx_pause, "rx_global_pause"},
      {tx_pause_duration, "tx_prio#_pause_duration", kNsPerUs},
      {rx_pause_duration, "rx_prio#_pause_duration", kNsPerUs},
      {tx_pause_duration, "tx_global_pause_duration", kNsPerUs},
      {rx_pause_duration, "rx_global_pause_duration", kNsPerUs},
      {pause_storms, "tx_pause_storm_error_events"},
      {rx_discards, "rx_discards_phy"},
      {rx_discards, "rx_prio#_discards"},
      {tx_discards, "tx_discards_phy"},
      {crc_errors, "rx_crc_errors_phy"},
      {fec_corrected_bits, "rx_corrected_bits_phy"},
      {fec_corrected_bits, "rx_err_lane_#_phy"},
      {symbol_errors, "rx_pcs_symbol_err_phy"},
      {symbol_errors, "rx_symbol_err_phy"},
      {link_down_events, "link_down_events_phy"},
      // ethtool -S of Broadcom's bnxt_en.
      {tx_packets, "tx_total_frames"},
      {rx_packets, "rx_total_frames"},
      {crc_errors, "rx_fcs_err_frames"},
      {tx_pause, "tx_pfc_frames"},
      {rx_pause, "rx_pfc_frames"},
      {tx_pause, "tx_pfc_ena_frames_pri#"},
      {rx_pause, "rx_pfc_ena_frames_pri#"},
      {tx_pause, "tx_pause_frames"},
      {rx_pause, "rx_pause_frames"},
      {tx_pause_duration, "pfc_pri#_tx_duration_us", kNsPerUs},
      {rx_pause_duration, "pfc_pri#_rx_duration_us", kNsPerUs},
      {rx_discards, "rx_stat_discard"},
      {tx_discards, "tx_stat_discard"},
      {rx_bits, "rx_bits"},
      {fec_corrected_bits, "rx_corrected_bits"},
      {fec_corrected, "rx_fec_corrected_blocks"},
      {fec_uncorrectable, "rx_fec_uncorrectable_blocks"},
      // ethtool's standard groups, which any driver may have.
      {crc_errors, "eth-mac-FrameCheckSequenceErrors"},
      {symbol_errors, "eth-phy-SymbolErrorDuringCarrier"},
      // SONiC's show tables.
      {tx_packets, "TX_OK"},
      {rx_packets, "RX_OK"},
      {tx_discards, "TX_DRP"},
      {rx_discards, "RX_DRP"},
      {tx_discards, "TX_DROPS"},
      {rx_discards, "RX_DROPS"},
      {rx_errors, "RX_ERR"},
      {trimmed, "TRIM_PKTS"},
      {fec_corrected, "FEC_CORR"},
      {fec_uncorrectable, "FEC_UNCORR"},
      {fec_corrected_bits, "FEC_SYMBOL_ERR"},
      // SONiC, without SAI_PORT_STAT_ or SAI_QUEUE_STAT_. Its symbol errors are corrected ones.
      {tx_bytes, "IF_OUT_OCTETS"},
      {rx_bytes, "IF_IN_OCTETS"},
      {tx_packets, "IF_OUT_UCAST_PKTS"},
      {rx_packets, "IF_IN_UCAST_PKTS"},
      {tx_discards, "IF_OUT_DISCARDS"},
      {rx_discards, "IF_IN_DISCARDS"},
      {crc_errors, "DOT3_STATS_FCS_ERRORS"},
      {crc_errors, "ETHER_STATS_CRC_ALIGN_ERRORS"},
      {rx_errors, "IF_IN_ERRORS"},
      {tx_pause, "PFC_#_TX_PKTS"},
      {rx_pause, "PFC_#_RX_PKTS"},
      {tx_pause_duration, "PFC_#_TX_PAUSE_DURATION_US", kNsPerUs},
      {rx_pause_duration, "PFC_#_RX_PAUSE_DURATION_US", kNsPerUs},
      {fec_corrected_bits, "IF_IN_FEC_CORRECTED_BITS"},
      {fec_corrected_bits, "IF_IN_FEC_SYMBOL_ERRORS"},
      {fec_corrected, "IF_IN_FEC_CORRECTABLE_FRAMES"},
      {fec_uncorrectable, "IF_IN_FEC_NOT_CORRECTABLE_FRAMES"},
      {ecn_marked, "WRED_ECN_MARKED_PACKETS"},
      {trimmed, "TRIM_PACKETS"},
      {queue_bytes, "CURR_OCCUPANCY_BYTES"},
      {pause_storms, "PFC_WD_QUEUE_STATS_DEADLOCK_DETECTED"},
      // node_exporter, without node_infiniband_ or node_network_, and _total.
      {tx_bytes, "port_data_transmitted_bytes"},
      {rx_bytes, "port_data_received_bytes"},
      {tx_bytes, "legacy_data_transmitted_bytes"},
      {rx_bytes, "legacy_data_received_bytes"},
      {tx_packets, "port_packets_transmitted"},
      {rx_packets, "port_packets_received"},
      {tx_packets, "legacy_packets_transmitted"},
      {rx_packets, "legacy_packets_received"},
      {crc_errors, "port_errors_received", 1, 16},
      {tx_discards, "port_discards_transmitted", 1, 16},
      {rx_discards, "port_discards_received", 1, 16},
      {no_receive_posted, "out_of_buffer_drops"},
      {xmit_wait_ticks, "port_transmit_wait"},
      {ecn_received, "np_ecn_marked_roce_packets_received"},
      {cnp_sent, "np_cnp_packets_sent"},
      {cnp_handled, "rp_cnp_packets_handled"},
      {out_of_sequence, "out_of_sequence_packets_received"},
      {sequence_naks, "packet_sequence_errors"},
      {ack_timeouts, "local_ack_timeout_errors"},
      {retransmits, "roce_adp_retransmits"},
      {failed_connections, "req_cqes_errors"},
      {tx_bytes, "transmit_bytes"},
      {rx_bytes, "receive_bytes"},
      {tx_packets, "transmit_packets"},
      {rx_packets, "receive_packets"},
      {rx_errors, "receive_errs"},
      {crc_errors, "rx_crc_errors"},
      {link_down_events, "carrier_down_changes"},
  };
  return names;
}

std::string simplified(std::string_view name) {
  std::string simple;
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_numbered = simple.ends_with("prio") || simple.ends_with("pri") ||
                             simple.ends_with("pfc") || simple.ends_with("lane");
    if (letter == '#' || (std::isdigit(byte) != 0 && is_numbered)) {
      simple += '#';
    } else if (std::isalnum(byte) != 0) {
      simple += static_cast<char>(std::tolower(byte));
    }
  }
  return simple;
}

/// mlx5 counts these apart from the port's own discards: the host's buffer was full, or congested.
constexpr std::array kHostDiscards = {"rxprio#bufdiscard", "rxprio#congdiscard"};
/// Frames over the MTU are among a port's errors, but no fault of its link.
constexpr std::array kOversize = {"dot3statsframetoolongs", "etherrxoversizepkts",
                                  "rxlengtherrors"};

/// The tools' names and then weft's own, each as `simplified` gives it.
std::vector<std::pair<std::string, CounterName>> simplified_names() {
  std::vector<std::pair<std::string, CounterName>> names;
  for (const CounterName& name : counter_names()) names.emplace_back(simplified(name.name), name);
  for (const Metric metric : all_metrics()) {
    names.emplace_back(simplified(info(metric).name), CounterName{metric, info(metric).name});
  }
  return names;
}

bool is_full(Count count, const CounterName& name) {
  const auto full = [](int bits) { return std::ldexp(Count{1}, bits) - 1; };
  // node_exporter has already turned words into bytes.
  const bool is_bytes = name.metric == Metric::tx_bytes || name.metric == Metric::rx_bytes;
  return count == full(name.bits) || count == full(32) || count >= full(64) ||
         (is_bytes && count == full(32) * 4);
}

}  // namespace

bool PortDump::knows(std::string_view name) {
  static const std::set<std::string> known = [] {
    std::set<std::string> all(kHostDiscards.begin(), kHostDiscards.end());
    all.insert(kOversize.begin(), kOversize.end());
    for (const auto& entry : simplified_names()) all.insert(entry.first);
    return all;
  }();
  return known.contains(simplified(name));
}

void PortDump::add(std::string_view name, Count count) {
  const std::string simple = simplified(name);
  raw[simple] = count + (simple.find('#') == std::string::npos ? 0 : raw[simple]);
}

std::map<Metric, CounterValue> PortDump::metrics() const {
  std::map<Metric, CounterValue> values;
  static const auto names = simplified_names();
  for (const auto& [simple, name] : names) {
    const auto found = raw.find(simple);
    if (found == raw.end()) continue;
    const CounterValue value{found->second * name.scale, is_full(found->second, name)};
    CounterValue& kept = values.emplace(name.metric, value).first->second;
    // A port pauses by priority or as a whole, and prints zeros for the other.
    const bool is_pause = name.metric == Metric::tx_pause || name.metric == Metric::rx_pause ||
                          name.metric == Metric::tx_pause_duration ||
                          name.metric == Metric::rx_pause_duration;
    if (is_pause && kept.count == 0) kept = value;
  }
  for (const char* name : kHostDiscards) {
    if (raw.contains(name)) values[Metric::rx_discards].count += raw.at(name);
  }
  const auto* const oversize =
      std::ranges::find_if(kOversize, [this](const char* name) { return raw.contains(name); });
  if (oversize != kOversize.end() && values.contains(Metric::rx_errors)) {
    Count& errors = values[Metric::rx_errors].count;
    errors -= std::min(errors, raw.at(*oversize));
  }
  return values;
}

}  // namespace weft
