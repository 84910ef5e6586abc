// What a run gives, whichever engine carried it.
#pragma once

#include <functional>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "control/drains.hpp"
#include "core/histogram.hpp"
#include "results/counters.hpp"
#include "results/stop.hpp"
#include "results/trace.hpp"
#include "telemetry/telemetry.hpp"
#include "topology/graph.hpp"
#include "workload/workload.hpp"

namespace weft {

struct Scenario;

/// How one rank spent its time in one job.
struct RankRecord {
  Time computing;
  Time held_back;  ///< the part of that which a healthy host would not have needed
  Time occupied;   ///< computing, or with a message that has not been acknowledged
};

/// A flow or, for a collective, a connection.
struct FlowRecord {
  HostId src = 0;
  HostId dst = 0;
  Bytes bytes = {};  ///< of first transmissions
  Time start;
  Time end = kNever;
  Time active = {};  ///< with data outstanding: less than end - start where a connection pauses
  double message_picos = 0;  ///< from post to ACK, summed over messages that may overlap
  std::int64_t messages = 0;
  std::int64_t bursts = 0;
  std::int64_t retransmits = 0;
  Time slowest_message = {};  ///< from post to ACK
  Bytes spared = {};  ///< of `bytes`, what NVLink's switch saves by reducing and multicasting
};

struct FlowResult {
  FlowRecord record;
  Time ideal;
  Time ideal_message = {};  ///< of one of its mean size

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
  double p95 = 0;
  double p99 = 0;
  double max = 0;
};

/// The slowdowns of the completed flows whose messages are up to some size, and over a tenth of it.
struct SizeClass {
  Bytes up_to;
  std::int64_t flows = 0;
  Spread slowdown;
};

/// The rank that held up the rest of a collective.
struct Straggler {
  std::uint32_t rank = 0;
  HostId host = 0;
  std::optional<std::pair<NodeId, PortId>> link;  ///< its sending end; none if the host was slow
  Time delay;
  double gpu_us_lost = 0;  ///< by all the other ranks
};

struct JobResult {
  std::string name;
  std::string kind;
  bool background = false;
  bool collective = false;
  bool completed = false;
  Stop stop;  ///< of a job that did not complete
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
  std::vector<Figure> figures;
  std::vector<SizeClass> by_size;
  std::vector<RankRecord> ranks;
  std::map<std::size_t, std::vector<Time>> task_ends;  ///< of the ranks that kept them
  std::optional<Straggler> straggler;
  std::vector<std::byte> delivered;  ///< by a job that carries a file

  /// The value of one of its `figures`.
  std::optional<double> figure(std::string_view key) const {
    const auto found = std::ranges::find(figures, key, &Figure::name);
    return found == figures.end() ? std::nullopt : std::optional(found->value);
  }
  std::span<const Time> task_ends_of(std::size_t rank) const {
    const auto found = task_ends.find(rank);
    return found == task_ends.end() ? std::span<const Time>() : found->second;
  }
};

struct FaultResult {
  std::string name;
  std::string kind;
  std::string description;
  Time at;
  std::int64_t lost_packets = 0;
  Bytes lost_bytes = {};
  std::int64_t connections_hit = 0;
  Time bypass = {};  ///< from its beginning until the last data packet that it destroyed
  /// Until the last of those had arrived after all. Nothing if some job never got there.
  std::optional<Time> recovery = {};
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
  FaultCounters faults;
};

struct ProbeSeries {
  struct Point {
    Time at;
    double value = 0;
  };

  std::string probe;
  std::string quantity;  ///< queue_bytes, rate_gbps, window_bytes or rtt_us
  std::vector<Point> points;
  bool cut_short = false;  ///< by the limit on points
};

/// The first frames that crossed the captured links.
struct Capture {
  std::size_t frames = 0;
  Time last;
  /// As a pcap file. It is given the scenario that was run.
  std::function<void(std::ostream&, const Scenario&)> write;
};

/// How a run on the wall clock went.
struct LiveRecord {
  double slowdown = 1;
  bool free_running = false;
  bool kept_up = false;
  double wall_seconds = 0;
  Time skipped;    ///< idle time that was not waited for
  Time worst_lag;  ///< of any process behind the clock
  std::int64_t processes = 0;
  std::int64_t datagrams = 0;
  std::int64_t late_datagrams = 0;      ///< sent after they were due at the other end
  std::int64_t rejected_datagrams = 0;  ///< damaged or malformed
  std::int64_t lost_datagrams = 0;      ///< by the operating system
};

/// What `--extrapolate` left out of a run.
struct Extrapolation {
  /// Iterations in a row that were not simulated.
  struct Stretch {
    std::int64_t first = 0;  ///< counted from 0
    std::int64_t iterations = 0;
    Time start;
    Time length;
    std::int64_t samples = 0;  ///< the simulated iterations whose mean they were given
    double margin = 0;         ///< half of that mean's 95% confidence interval, as a share of it
  };

  std::string job;  ///< empty if none repeats
  std::int64_t simulated = 0;
  std::vector<Stretch> stretches;
  std::string reason;  ///< why there are no stretches, or no further ones

  std::int64_t extrapolated() const {
    std::int64_t total = 0;
    for (const Stretch& stretch : stretches) total += stretch.iterations;
    return total;
  }
};

struct EngineRecord {
  EngineKind kind = EngineKind::packet;
  double margin = 0;  ///< how far a job's time may lie from what packets would give, as a share
  std::int64_t sampled_packets = 0;
};

/// The stretch of a run of flows that also ran as packets.
struct ZoomRecord {
  Time at;
  Time length;
  Counters counters;
};

struct Results {
  EngineRecord engine;
  bool completed = false;    ///< every job that is not in the background
  bool interrupted = false;  ///< before its jobs had ended, so that the results are partial
  Time simulated;
  std::vector<JobResult> jobs;
  std::vector<FaultResult> faults;
  std::vector<DrainResult> drains;
  std::vector<TenantResult> tenants;
  Counters counters;
  Bytes checked;
  Bytes corrupt;
  std::vector<PortResult> ports;
  /// Each transmission's events together, in the order in which the packets were sent.
  std::vector<TraceRecord> trace;
  std::vector<ProbeSeries> probes;
  Capture capture;
  std::optional<Telemetry> telemetry;
  std::optional<LiveRecord> live;
  std::optional<Extrapolation> extrapolation;
  std::optional<ZoomRecord> zoom;

  /// If not, nothing is known of queues, marks, losses or the latency of packets.
  bool has_packets() const { return engine.kind == EngineKind::packet; }
};

}  // namespace weft
