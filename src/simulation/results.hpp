#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/ledger.hpp"
#include "link/port.hpp"
#include "wire/context.hpp"

namespace weft {

struct FlowResult {
  FlowRecord record;
  Time ideal;

  bool completed() const { return record.end != kNever; }
  Time completion_time() const { return record.end - record.start; }
  double goodput_gbps() const { return record.bytes.real() * 8e3 / record.active.real(); }
  double slowdown() const { return record.active / ideal; }
};

/// Over the flows that completed. All 0 if none did.
struct Spread {
  double min = 0;
  double p01 = 0;
  double mean = 0;
  double p50 = 0;
  double p99 = 0;
  double max = 0;
};

struct JobResult {
  std::string name;
  std::string kind;
  bool background = false;
  bool collective = false;
  bool completed = false;
  std::string reason;
  Time start;
  Time time;
  Time ideal;
  std::vector<Time> iterations;
  Bytes bytes;
  double algbw_gbytes = 0;
  double busbw_gbytes = 0;
  Spread fct_us;
  Spread goodput_gbps;
  Histogram packet_latency;
  Histogram reorder_distance;
  std::vector<FlowResult> flows;
  std::vector<std::byte> delivered;  ///< by a job that carries a file
};

struct FaultResult {
  std::string name;
  std::string kind;
  std::string description;
  Time at;
  std::int64_t lost_packets = 0;
  Bytes lost_bytes;
  std::int64_t connections_hit = 0;
  Time bypass;  ///< from its beginning until the last data packet that it destroyed
  /// Until the last of those had arrived after all. Nothing if some job never got there.
  std::optional<Time> recovery;
};

struct TenantResult {
  std::string name;
  std::int64_t hosts = 0;
  std::vector<std::string> jobs = {};
  std::int64_t flows = 0;
  Bytes bytes = {};
  std::int64_t retransmits = 0;
  Spread fct_us = {};
  Spread goodput_gbps = {};
};

struct PortResult {
  NodeId node = 0;
  PortId port = 0;
  PortCounters counters;
};

struct Counters {
  std::int64_t data_packets = 0;
  std::int64_t retransmits = 0;
  std::int64_t out_of_order = 0;
  std::int64_t timeouts = 0;
  std::int64_t drops = 0;
  std::int64_t headroom_drops = 0;
  std::int64_t trims = 0;
  std::int64_t credit_stalls = 0;
  std::int64_t pause_storms = 0;
  std::int64_t table_updates = 0;
  std::int64_t ecn_marks = 0;
  std::int64_t cnps = 0;
  std::int64_t pfc_pauses = 0;
  Bytes peak_queue;
};

struct TraceRecord {
  HostId src = 0;
  HostId dst = 0;
  std::uint32_t connection = 0;
  std::uint32_t psn = 0;
  Time sent_at;
  Address address;
  TraceEvent event;
};

struct Results {
  bool completed = false;  ///< every job that is not in the background
  Time simulated;
  std::vector<JobResult> jobs;
  std::vector<FaultResult> faults;
  std::vector<TenantResult> tenants;
  Counters counters;
  Bytes checked;
  Bytes corrupt;
  std::vector<PortResult> ports;
  /// Each transmission's events together, in the order in which the packets were sent.
  std::vector<TraceRecord> trace;
};

}  // namespace weft
