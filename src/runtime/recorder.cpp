#include "runtime/recorder.hpp"

#include <algorithm>

#include "scenario/job_load.hpp"
#include "workload/training/training_job.hpp"

namespace weft {

Recorder::Recorder(const Scenario& scenario, LinkHealth& health,
                   const std::function<bool(NodeId)>& holds)
    : scenario_(scenario),
      health_(health),
      interval_(scenario.sampling.interval.value_or(5_us)),
      most_samples_(most_samples(scenario)),
      first_row_(scenario.graph.nodes(), kElsewhere) {
  if (scenario.zoom) std::tie(next_, end_) = std::pair(scenario.zoom->at, scenario.zoom->end());
  const Graph& graph = scenario.graph;
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    if (!holds(node)) continue;
    first_row_[node] = static_cast<std::uint32_t>(recording_.ports.size());
    for (std::size_t port = 0; port < graph.ports(node).size(); ++port) {
      recording_.ports.push_back(port_index(graph, node, static_cast<PortId>(port)));
    }
  }
}

void Recorder::sample(Time now, const std::function<void()>& read) {
  if (now > end_ || (!recording_.times.empty() && recording_.times.back() == now)) return;
  recording_.times.push_back(now);
  recording_.samples.emplace_back();
  read();
  read_fec(now);
  if (recording_.samples.size() > most_samples_) coarsen();
  next_ = now == end_ ? kNever : std::min(interval_ * (now.count() / interval_.count() + 1), end_);
}

std::int64_t* Recorder::column(std::size_t index) {
  std::vector<std::int64_t>& values = recording_.samples.back().columns[index];
  if (values.empty()) [[unlikely]] {
    values.resize(recording_.ports.size());
  }
  return values.data();
}

/// `link_up` and `speed` are kept as what they lack, so that a healthy fabric needs no column.
void Recorder::read_link(NodeId node, PortId port, bool is_up, Rate rate, std::int64_t downs) {
  const Graph& graph = scenario_.graph;
  add(Metric::link_up, node, port, is_up ? 0 : -1);
  add(Metric::speed, node, port,
      (rate - graph.cable(graph.ports(node)[port]).rate).count() / (1_Mbps).count());
  add(Metric::link_down_events, node, port, downs);
}

void Recorder::read_steps(const Host& host) {
  for (const auto& rank : host.ranks()) {
    const StepLog& log = rank->step_log();
    if (log.steps == 0) continue;
    add(Metric::steps, host.id(), 0, log.steps);
    add(Metric::step_compute, host.id(), 0, in_ns(log.computing));
    // A pipeline stage with more layers is no peer of the others, or it would seem slow.
    const auto* training =
        dynamic_cast<const TrainingJob*>(scenario_.jobs[rank->job()].workload.get());
    const std::uint64_t stage = training == nullptr ? 0 : training->first_stage_like(host.id());
    const std::uint64_t work = mix((stage << 32) + rank->job() + 1);
    add(Sample::kJobs, host.id(), 0, static_cast<std::int64_t>(work >> 24) + 1);
  }
}

void Recorder::read_fec(Time now) {
  for (const auto& [end, counts] : health_.read_fec(now)) {
    const auto [link, node] = end;
    if (first_row_[node] == kElsewhere) continue;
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
