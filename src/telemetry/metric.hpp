// The counters and gauges that equipment has for each port.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace weft {

/// RS(544,514) corrects up to this many symbols of a codeword.
inline constexpr int kFecBins = 15;

/// What real equipment counts for one port. A host's own counters belong to its first port.
enum class Metric : std::uint8_t {
  tx_bytes,
  tx_packets,
  rx_bytes,
  rx_packets,
  queue_bytes,
  queue_watermark,
  ecn_marked,
  trimmed,
  tx_discards,
  rx_discards,
  tx_pause,
  rx_pause,
  rx_pause_duration,
  pause_storms,
  xmit_wait,
  link_up,
  speed,
  link_down_events,
  crc_errors,
  fec_corrected_bits,
  fec_corrected,
  fec_uncorrectable,
  ecn_received,
  cnp_sent,
  cnp_handled,
  out_of_sequence,
  sequence_naks,
  ack_timeouts,
  retransmits,
  failed_connections,
  steps,
  step_compute,
  // Only real equipment has these, up to the bins.
  rx_bits,
  symbol_errors,
  link_recoveries,
  tx_pause_duration,
  rx_errors,
  no_receive_posted,
  fec_strength,
  xmit_wait_ticks,
  first_fec_bin,
};
inline constexpr std::size_t kMetrics = static_cast<std::size_t>(Metric::first_fec_bin) + kFecBins;

/// Counts the codewords in which `symbols`, from 1 to kFecBins, were corrected.
constexpr Metric fec_bin(int symbols) {
  return static_cast<Metric>(static_cast<int>(Metric::first_fec_bin) + symbols - 1);
}

constexpr bool is_simulated(Metric metric) {
  return metric < Metric::rx_bits || metric > Metric::xmit_wait_ticks;
}

struct MetricInfo {
  enum class Type : std::uint8_t {
    counter,    ///< since the start
    gauge,      ///< at the sample's time
    watermark,  ///< the most since the sample before
  };

  const char* name;
  Type type;
  const char* help;
};

const MetricInfo& info(Metric metric);

/// Every metric, in the order above.
constexpr std::array<Metric, kMetrics> all_metrics() {
  std::array<Metric, kMetrics> all{};
  for (std::size_t i = 0; i < kMetrics; ++i) all[i] = static_cast<Metric>(i);
  return all;
}

}  // namespace weft
