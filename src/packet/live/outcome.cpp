#include "packet/live/outcome.hpp"

#include "packet/live/live_node.hpp"
#include "packet/live/splice.hpp"
#include "packet/packet_results.hpp"

namespace weft {
namespace {

/// A node whose process did not last is finished by a stand-in that has seen no traffic.
Readings read_node(const Scenario& scenario, const RunOptions& options, NodeId node,
                   std::vector<Report> lives, Time end, const Readings& grid) {
  Readings readings;
  if (!lives.empty() && lives.back().is_final) {
    readings = readings_from_bytes(std::move(lives.back().readings));
    lives.pop_back();
  } else {
    LiveNode stand_in(scenario, options, node);
    stand_in.advance(end);
    readings = stand_in.read();
  }
  for (Recording& recording : readings.recordings) {
    recording = resampled(recording, grid.recordings.front().times);
  }
  for (auto life = lives.rbegin(); life != lives.rend(); ++life) {
    add_earlier_life(readings, readings_from_bytes(std::move(life->readings)), life->at);
  }
  return readings;
}

/// The packets that are in no process's in_transit.
std::int64_t count_vanished(const Readings& readings, const Results& results) {
  std::int64_t count =
      -results.counters.drops - readings.in_transit.queued - readings.in_transit.on_links;
  for (const NicCounters& nic : readings.nics) count += nic.packets_sent - nic.packets_received;
  return std::max<std::int64_t>(count, 0);
}

void drop_unused_faults(Scenario& scenario, Results& results, std::size_t own_faults) {
  for (std::size_t index = scenario.faults.size(); index-- > own_faults;) {
    if (scenario.faults[index].at != kNever) continue;
    scenario.faults.erase(scenario.faults.begin() + static_cast<std::ptrdiff_t>(index));
    results.faults.erase(results.faults.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

/// Even a job that was done has lost its records, and any file that it had delivered.
void void_jobs_of_lost_hosts(const Scenario& scenario, const NodeReports& reports,
                             Results& results) {
  for (std::size_t id = 0; id < results.jobs.size(); ++id) {
    const std::vector<HostId>& hosts = scenario.jobs[id].workload->hosts();
    if (std::ranges::find_first_of(hosts, reports.lost_hosts) == hosts.end()) continue;
    JobResult& job = results.jobs[id];
    job.completed = false;
    job.stop = reports.why_cut_short;
    results.completed = results.completed && job.background;
  }
}

}  // namespace

Results collect_live_results(Scenario& scenario, const RunOptions& options,
                             const Coordinator& coordinator, NodeReports reports) {
  // A process that runs free may be past the stop by the time that it hears of it.
  Time end = reports.stop;
  for (const std::vector<Report>& lives : reports.lives) {
    if (!lives.empty()) end = std::max(end, lives.back().at);
  }
  LiveNode observer(scenario, options, std::nullopt);
  observer.advance(end);
  const Readings grid = observer.read();
  std::vector<Readings> parts;
  for (NodeId node = 0; node < scenario.graph.nodes(); ++node) {
    parts.push_back(read_node(scenario, options, node, std::move(reports.lives[node]), end, grid));
  }
  Readings readings = merge_readings(std::move(parts));
  join_recordings(scenario.graph, readings.recordings);
  Results results =
      collect_packet_results({scenario, coordinator, observer.control(), end, reports.why_cut_short,
                              reports.interrupted && coordinator.end() == kNever},
                             options, observer.local().costs(), readings);
  drop_unused_faults(scenario, results, reports.own_faults);

  if (!reports.lost_hosts.empty()) {
    void_jobs_of_lost_hosts(scenario, reports, results);
    return results;
  }
  const bool lost_switch = scenario.faults.size() > reports.own_faults;
  if (lost_switch || reports.lost_datagrams) {
    const std::int64_t vanished = count_vanished(readings, results);
    results.counters.drops += vanished;
    if (lost_switch) results.faults[reports.own_faults].lost_packets += vanished;
  } else {
    audit(scenario, readings, results);
  }
  return results;
}

}  // namespace weft
