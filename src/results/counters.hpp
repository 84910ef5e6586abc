// What ports, NICs and the fabric as a whole count during a run.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <optional>
#include <string_view>
#include "core/units.hpp"

/// Every counter of a run's results, under the name and in the order in which users see it, with
/// what keeps it. A line here adds a counter to its keeper, to the totals and to every output.
#define WEFT_COUNTERS(NIC, PORT, FABRIC) \
  NIC(data_packets)                      \
  NIC(retransmits)                       \
  NIC(out_of_order)                      \
  NIC(timeouts)                          \
  PORT(drops)                            \
  PORT(headroom_drops)                   \
  PORT(trims)                            \
  PORT(ecn_marks)                        \
  NIC(cnps)                              \
  PORT(pfc_pauses)                       \
  PORT(pfc_storms)                       \
  PORT(credit_stalls)                    \
  FABRIC(table_updates)                  \
  FABRIC(fec_corrected)                  \
  FABRIC(fec_uncorrectable)

#define WEFT_DECLARE(name) std::int64_t name = 0;
#define WEFT_ADD(name) name += more.name;
#define WEFT_NAME(name) {#name, name},
#define WEFT_SKIP(name)

namespace weft {

struct PortCounters {
  Bytes tx_bytes;
  std::int64_t tx_packets = 0;
  Bytes peak_queue;
  WEFT_COUNTERS(WEFT_SKIP, WEFT_DECLARE, WEFT_SKIP)
  /// Among `drops`: those that came in here and found no room or route, `headroom_drops` included.
  std::int64_t rx_discards = 0;
  std::int64_t pauses_received = 0;
  Time paused_time;  ///< during which the peer held at least one lane

  void add(const PortCounters& more) {
    WEFT_COUNTERS(WEFT_SKIP, WEFT_ADD, WEFT_SKIP)
    tx_bytes += more.tx_bytes;
    tx_packets += more.tx_packets;
    peak_queue = std::max(peak_queue, more.peak_queue);
    rx_discards += more.rx_discards;
    pauses_received += more.pauses_received;
    paused_time += more.paused_time;
  }
};

/// What faults have cost one end of a link.
struct FaultCounters {
  std::int64_t lost_packets = 0;  ///< on their way here
  Bytes lost_bytes;
  std::int64_t crc_errors = 0;  ///< among the lost
  std::int64_t link_downs = 0;
  Time slowed;  ///< how much longer it took to send than it would have at its full rate
};

struct NicCounters {
  std::int64_t packets_sent = 0;  ///< of every kind, for the audit
  std::int64_t packets_received = 0;
  WEFT_COUNTERS(WEFT_DECLARE, WEFT_SKIP, WEFT_SKIP)
  std::int64_t marks_received = 0;
  std::int64_t cnps_received = 0;
  std::int64_t naks_received = 0;
  std::int64_t failures = 0;
};

/// The totals of a run.
struct Counters {
  WEFT_COUNTERS(WEFT_DECLARE, WEFT_DECLARE, WEFT_DECLARE)
  Bytes peak_queue;
  bool are_of_packets = true;

  void add(const NicCounters& more) { WEFT_COUNTERS(WEFT_ADD, WEFT_SKIP, WEFT_SKIP) }
  void add(const PortCounters& more) {
    WEFT_COUNTERS(WEFT_SKIP, WEFT_ADD, WEFT_SKIP)
    peak_queue = std::max(peak_queue, more.peak_queue);
  }
  void add(const Counters& more) {
    WEFT_COUNTERS(WEFT_ADD, WEFT_ADD, WEFT_ADD)
    peak_queue = std::max(peak_queue, more.peak_queue);
  }

  /// Without a value where the engine cannot know it.
  using Named = std::vector<std::pair<std::string_view, std::optional<std::int64_t>>>;
  Named named() const {
    Named all = {
        WEFT_COUNTERS(WEFT_NAME, WEFT_NAME, WEFT_NAME){"peak_queue_bytes", peak_queue.count()}};
    for (auto& [name, count] : all) {
      const bool follows_from_flows =
          name == "data_packets" || name == "table_updates" || name.starts_with("fec_");
      if (!are_of_packets && !follows_from_flows) count.reset();
    }
    return all;
  }
};

}  // namespace weft

#undef WEFT_DECLARE
#undef WEFT_ADD
#undef WEFT_NAME
#undef WEFT_SKIP
