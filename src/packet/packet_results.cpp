#include "packet/packet_results.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "packet/frames/capture_file.hpp"

namespace weft {
namespace {

Capture first_frames(std::vector<CapturedFrame> frames, std::size_t most) {
  std::ranges::stable_sort(frames, {}, [](const CapturedFrame& frame) {
    return std::tuple(frame.packet.at, frame.to, frame.packet.port);
  });
  frames.resize(std::min(frames.size(), most));
  Capture capture{frames.size(), frames.empty() ? Time{} : frames.back().packet.at, {}};
  capture.write = [all = std::move(frames)](std::ostream& out, const Scenario& scenario) {
    CaptureFile file(out, scenario);
    for (const CapturedFrame& frame : all) {
      file.add(frame.packet, frame.extension, frame.from, frame.from_port, frame.to);
    }
  };
  return capture;
}

void collect_records(const FinishedRun& run, Readings& readings, Results& results) {
  results.trace = std::move(readings.journeys);
  std::ranges::sort(results.trace, {}, [](const TraceRecord& step) {
    return std::tuple(step.sent_at, step.src, step.connection, step.psn, step.event.at,
                      step.event.what);
  });
  for (std::vector<ProbeSeries>& probe : readings.probes) {
    std::ranges::move(probe, std::back_inserter(results.probes));
  }
  if (readings.recordings.empty()) return;
  CollectiveLog collectives(limits::kLoggedCollectives);
  for (const CollectiveLog::Entry& entry : readings.collectives) {
    if (entry.call.sequence % readings.collective_stride == 0) collectives.add(entry);
  }
  results.telemetry = make_telemetry(run.scenario, std::exchange(readings.recordings, {}),
                                     run.control.log, collectives);
}

}  // namespace

Results collect_packet_results(const FinishedRun& run, const RunOptions& options,
                               const PathCosts& costs, Readings& readings) {
  Results results =
      collect_results(run, costs, readings.jobs, std::move(readings.ports), readings.nics);
  for (std::size_t index = 0; index < readings.losses.size(); ++index) {
    results.faults.push_back(readings.losses[index].summarise(
        run.scenario.faults[index], run.scenario.graph, readings.repairs, results));
  }
  results.capture = first_frames(std::move(readings.capture), options.frames_captured);
  collect_records(run, readings, results);
  return results;
}

}  // namespace weft
