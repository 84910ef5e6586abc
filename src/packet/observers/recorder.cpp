#include "packet/observers/recorder.hpp"

#include <algorithm>

#include "scenario/job_load.hpp"

namespace weft {
namespace {

constexpr Time kFinestInterval = 5_us;

std::int64_t in_ns(Time time) { return time.count() / (1_ns).count(); }

}  // namespace

Recorder::Recorder(const Scenario& scenario, Fabric& fabric, LinkHealth& health)
    : scenario_(scenario),
      fabric_(fabric),
      health_(health),
      interval_(scenario.sampling.interval.value_or(kFinestInterval)),
      most_samples_(most_samples(scenario)),
      first_row_(scenario.graph.nodes()) {
  const Graph& graph = scenario.graph;
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    if (!fabric.has(node)) continue;
    first_row_[node] = static_cast<std::uint32_t>(recording_.ports.size());
    for (std::size_t port = 0; port < graph.ports(node).size(); ++port) {
      recording_.ports.push_back(port_index(graph, node, static_cast<PortId>(port)));
    }
  }
}

void Recorder::sample(Time now, const InFlightLister& for_each_in_flight) {
  if (!recording_.times.empty() && recording_.times.back() == now) return;
  recording_.times.push_back(now);
  recording_.samples.emplace_back();
  const Graph& graph = scenario_.graph;
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    if (!fabric_.has(node)) continue;
    for (std::size_t port = 0; port < graph.ports(node).size(); ++port) {
      read_port(node, static_cast<PortId>(port), now);
    }
    if (!graph.is_host(node)) continue;
    read_nic(node);
    read_steps(node);
  }
  read_fec(now);
  read_in_flight(for_each_in_flight);
  if (recording_.samples.size() > most_samples_) coarsen();
  next_ = interval_ * (now.count() / interval_.count() + 1);
}

std::int64_t* Recorder::column(std::size_t index) {
  std::vector<std::int64_t>& values = recording_.samples.back().columns[index];
  if (values.empty()) [[unlikely]] {
    values.resize(recording_.ports.size());
  }
  return values.data();
}

void Recorder::read_in_flight(const InFlightLister& for_each_in_flight) {
  std::int64_t* const packets = column(Sample::kMissingPackets);
  std::int64_t* const bytes = column(Sample::kMissingBytes);
  for_each_in_flight([packets, bytes, rows = first_row_.data()](NodeId node, const Packet& packet) {
    if (!packet.end_to_end()) return;
    const std::size_t row = rows[node] + packet.port;
    ++packets[row];
    bytes[row] += packet.size().count();
  });
}

/// `link_up` and `speed` are kept as what they lack, so that a healthy fabric needs no column.
[[gnu::flatten]] void Recorder::read_port(NodeId node, PortId port, Time now) {
  const auto put = [&](auto column, std::int64_t value) { add(column, node, port, value); };
  const Port& link = fabric_.port(node, port);
  const PortCounters counters = link.read(now);
  const FaultCounters faults = link.fault_counters();
  put(Metric::tx_bytes, counters.tx_bytes.count());
  put(Metric::tx_packets, counters.tx_packets);
  if (!scenario_.graph.is_host(node)) {
    put(Metric::queue_bytes, fabric_.queued(node, port).count());
    put(Metric::queue_watermark, fabric_.switch_at(node).take_watermark(port).count());
  }
  put(Metric::ecn_marked, counters.ecn_marks);
  put(Metric::trimmed, counters.trims);
  put(Metric::tx_discards, counters.drops - counters.rx_discards - faults.lost_packets);
  put(Metric::rx_discards, counters.rx_discards);
  put(Metric::tx_pause, counters.pfc_pauses);
  put(Metric::rx_pause, counters.pauses_received);
  put(scenario_.credits() ? Metric::xmit_wait : Metric::rx_pause_duration,
      in_ns(counters.paused_time));
  put(Metric::pause_storms, counters.pfc_storms);
  put(Metric::link_up, link.up() ? 0 : -1);
  put(Metric::speed, (link.rate() - link.setup().rate).count() / (1_Mbps).count());
  put(Metric::link_down_events, faults.link_downs);
  put(Metric::crc_errors, faults.crc_errors);
  put(Sample::kMissingPackets, faults.lost_packets);
  put(Sample::kMissingBytes, faults.lost_bytes.count());
}

void Recorder::read_nic(HostId host) {
  const NicCounters& counters = fabric_.host(host).nic().counters();
  add(Metric::ecn_received, host, 0, counters.marks_received);
  add(Metric::cnp_sent, host, 0, counters.cnps);
  add(Metric::cnp_handled, host, 0, counters.cnps_received);
  add(Metric::out_of_sequence, host, 0, counters.out_of_order);
  add(Metric::sequence_naks, host, 0, counters.naks_received);
  add(Metric::ack_timeouts, host, 0, counters.timeouts);
  add(Metric::retransmits, host, 0, counters.retransmits);
  add(Metric::failed_connections, host, 0, counters.failures);
}

void Recorder::read_steps(HostId host) {
  for (const auto& rank : fabric_.host(host).runtime().ranks()) {
    const StepLog& log = rank->step_log();
    if (log.steps == 0) continue;
    add(Metric::steps, host, 0, log.steps);
    add(Metric::step_compute, host, 0, in_ns(log.computing));
    add(Sample::kJobs, host, 0, static_cast<std::int64_t>(mix(rank->job() + 1ULL) >> 24) + 1);
  }
}

void Recorder::read_fec(Time now) {
  for (const auto& [end, counts] : health_.read_fec(now)) {
    const auto [link, node] = end;
    if (!fabric_.has(node)) continue;
    const PortId port = scenario_.graph.port_of(node, link);
    add(Metric::fec_corrected_bits, node, port, counts.corrected_bits());
    add(Metric::fec_corrected, node, port, counts.corrected());
    add(Metric::fec_uncorrectable, node, port, counts.uncorrectable);
    for (int symbols = 1; symbols <= kFecBins; ++symbols) {
      add(fec_bin(symbols), node, port, counts.with_errors.at(static_cast<std::size_t>(symbols)));
    }
  }
}

/// Keeps the samples on a grid twice as wide, and the latest.
void Recorder::coarsen() {
  interval_ = interval_ * 2;
  auto& [ports, times, samples] = recording_;
  constexpr auto kWatermark = static_cast<std::size_t>(Metric::queue_watermark);
  std::size_t kept = 1;
  for (std::size_t index = 1; index < samples.size(); ++index) {
    if (index + 1 == samples.size() || times[index].count() % interval_.count() == 0) {
      times[kept] = times[index];
      std::swap(samples[kept++], samples[index]);
      continue;
    }
    const std::vector<std::int64_t>& dropped = samples[index].columns[kWatermark];
    std::vector<std::int64_t>& next = samples[index + 1].columns[kWatermark];
    next.resize(std::max(next.size(), dropped.size()));
    for (std::size_t row = 0; row < dropped.size(); ++row) {
      next[row] = std::max(next[row], dropped[row]);
    }
  }
  times.resize(kept);
  samples.resize(kept);
}

}  // namespace weft
