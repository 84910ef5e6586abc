#include "packet/live/splice.hpp"

#include <algorithm>

namespace weft {
namespace {

using Column = std::vector<std::int64_t>;

constexpr std::size_t column_of(Metric metric) { return static_cast<std::size_t>(metric); }

template <class Combine>
void combine_into(Column& into, const Column& more, Combine combine) {
  into.resize(std::max(into.size(), more.size()));
  for (std::size_t row = 0; row < more.size(); ++row) into[row] = combine(into[row], more[row]);
}

bool follows_from_faults(std::size_t column) {
  constexpr std::array kOfFaults = {Metric::link_up,          Metric::speed,
                                    Metric::link_down_events, Metric::fec_corrected_bits,
                                    Metric::fec_corrected,    Metric::fec_uncorrectable};
  const auto metric = static_cast<Metric>(column);
  return column < kMetrics &&
         (metric >= Metric::first_fec_bin || std::ranges::count(kOfFaults, metric) > 0);
}

void add_recording(Recording& later, const Recording& earlier, Time ended) {
  const Recording aligned = resampled(earlier, later.times);
  for (std::size_t index = 0; index < later.times.size(); ++index) {
    for (std::size_t column = 0; column < Sample::kColumns; ++column) {
      const bool is_gone = column == column_of(Metric::queue_bytes) && later.times[index] > ended;
      if (is_gone || follows_from_faults(column)) continue;
      combine_into(later.samples[index].columns[column], aligned.samples[index].columns[column],
                   std::plus());
    }
  }
}

void add_port(PortResult& later, const PortResult& earlier) {
  later.counters.add(earlier.counters);
  later.faults.lost_packets += earlier.faults.lost_packets;
  later.faults.lost_bytes += earlier.faults.lost_bytes;
  later.faults.crc_errors += earlier.faults.crc_errors;
  later.faults.slowed += earlier.faults.slowed;
}

/// A switch's probe watches a queue, and so has one series.
void add_probe(std::vector<ProbeSeries>& later, std::vector<ProbeSeries> earlier, Time ended) {
  if (earlier.empty()) return;
  for (const ProbeSeries& series : later) {
    std::ranges::copy_if(series.points, std::back_inserter(earlier.front().points),
                         [ended](const ProbeSeries::Point& point) { return point.at >= ended; });
    earlier.front().cut_short |= series.cut_short;
  }
  later = std::move(earlier);
}

}  // namespace

Recording resampled(const Recording& recording, const std::vector<Time>& times) {
  constexpr std::size_t kWatermark = column_of(Metric::queue_watermark);
  Recording result{recording.ports, times, std::vector<Sample>(times.size())};
  std::size_t taken = 0;
  for (std::size_t index = 0; index < times.size(); ++index) {
    Column watermark;
    for (; taken < recording.times.size() && recording.times[taken] <= times[index]; ++taken) {
      combine_into(watermark, recording.samples[taken].columns[kWatermark], std::ranges::max);
    }
    if (taken > 0) result.samples[index] = recording.samples[taken - 1];
    result.samples[index].columns[kWatermark] = std::move(watermark);
  }
  return result;
}

void add_earlier_life(Readings& later, Readings earlier, Time ended) {
  for (std::size_t port = 0; port < earlier.ports.size(); ++port) {
    add_port(later.ports[port], earlier.ports[port]);
  }
  for (std::size_t fault = 0; fault < earlier.losses.size(); ++fault) {
    later.losses[fault].merge(earlier.losses[fault]);
  }
  for (std::size_t probe = 0; probe < earlier.probes.size(); ++probe) {
    add_probe(later.probes[probe], std::move(earlier.probes[probe]), ended);
  }
  later.in_transit.on_links += earlier.in_transit.on_links;
  std::ranges::move(earlier.capture, std::back_inserter(later.capture));
  if (!earlier.recordings.empty()) add_recording(later.recordings[0], earlier.recordings[0], ended);
}

void join_recordings(const Graph& graph, std::vector<Recording>& recordings) {
  constexpr std::array kPairs = {std::pair(column_of(Metric::tx_packets), Sample::kMissingPackets),
                                 std::pair(column_of(Metric::tx_bytes), Sample::kMissingBytes)};
  for (NodeId node = 0; node < recordings.size(); ++node) {
    const std::span<const Graph::End> ends = graph.ports(node);
    for (std::size_t index = 0; index < recordings[node].samples.size(); ++index) {
      for (const auto& [sent, missing] : kPairs) {
        Column& own = recordings[node].samples[index].columns[missing];
        own.resize(ends.size());
        for (std::size_t port = 0; port < ends.size(); ++port) {
          const Column& peer = recordings[ends[port].peer].samples[index].columns[sent];
          if (!peer.empty()) own[port] += peer[ends[port].peer_port];
        }
      }
    }
  }
}

}  // namespace weft
