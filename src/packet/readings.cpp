#include "packet/readings.hpp"

#include "core/archive.hpp"

namespace weft {
namespace {

template <class T>
void take_all(std::vector<T>& all, std::vector<T>& more) {
  std::ranges::move(std::exchange(more, {}), std::back_inserter(all));
}

void merge_job(JobReadings& all, JobReadings& more) {
  for (RankReading& rank : more.ranks) rank.first_flow += all.flows.size();
  take_all(all.ranks, more.ranks);
  take_all(all.flows, more.flows);
  all.task_ends.merge(more.task_ends);
  all.tally.add(more.tally);
}

void merge_part(Readings& all, Readings& more) {
  take_all(all.ports, more.ports);
  take_all(all.nics, more.nics);
  for (std::size_t id = 0; id < all.jobs.size(); ++id) merge_job(all.jobs[id], more.jobs[id]);
  for (std::size_t id = 0; id < all.losses.size(); ++id) all.losses[id].merge(more.losses[id]);
  take_all(all.repairs, more.repairs);
  all.in_transit.queued += more.in_transit.queued;
  all.in_transit.on_links += more.in_transit.on_links;
  all.in_transit.credits_out += more.in_transit.credits_out;
  all.in_transit.credits_on_links += more.in_transit.credits_on_links;
  take_all(all.journeys, more.journeys);
  for (std::size_t id = 0; id < all.probes.size(); ++id) take_all(all.probes[id], more.probes[id]);
  take_all(all.capture, more.capture);
  take_all(all.recordings, more.recordings);
  take_all(all.collectives, more.collectives);
  all.collective_stride = std::max(all.collective_stride, more.collective_stride);
}

}  // namespace

Readings merge_readings(std::vector<Readings> parts) {
  Readings all = std::move(parts.front());
  if (parts.size() == 1) return all;
  for (std::size_t part = 1; part < parts.size(); ++part) merge_part(all, parts[part]);
  std::ranges::sort(all.ports, {},
                    [](const PortResult& port) { return std::pair(port.node, port.port); });
  for (JobReadings& job : all.jobs) std::ranges::sort(job.ranks, {}, &RankReading::rank);
  return all;
}

template <class Archive>
void serialize(Archive& archive, JobReadings& job) {
  JobTally& tally = job.tally;
  archive(job.ranks, job.flows, job.task_ends, tally.arrivals.latency,
          tally.arrivals.reorder_distance, tally.checked, tally.corrupt, tally.unlisted,
          tally.delivered);
}

template <class Archive>
void serialize(Archive& archive, ProbeSeries& series) {
  archive(series.probe, series.quantity, series.points, series.cut_short);
}

template <class Archive>
void serialize(Archive& archive, CapturedFrame& frame) {
  archive(frame.packet, frame.extension, frame.from, frame.from_port, frame.to);
}

template <class Archive>
void serialize(Archive& archive, Sample& sample) {
  archive(sample.columns);
}

template <class Archive>
void serialize(Archive& archive, Recording& recording) {
  archive(recording.ports, recording.times, recording.samples);
}

template <class Archive>
void serialize(Archive& archive, Readings& all) {
  archive(all.ports, all.nics, all.jobs, all.losses, all.repairs, all.in_transit, all.journeys,
          all.probes, all.capture, all.recordings, all.collectives, all.collective_stride);
}

std::string readings_to_bytes(const Readings& readings) { return to_bytes(readings); }

Readings readings_from_bytes(std::string bytes) {
  Readings readings;
  from_bytes(std::move(bytes), readings);
  return readings;
}

}  // namespace weft
