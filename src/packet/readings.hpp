// What one process's nodes hold when a run stops, and how that merges with the others'.
#pragma once

#include "packet/audit.hpp"
#include "packet/losses.hpp"
#include "packet/observers/probes.hpp"
#include "runtime/collect.hpp"
#include "runtime/recorder.hpp"

namespace weft {

/// All that one process's nodes hold when a run stops.
struct Readings {
  std::vector<PortResult> ports;
  std::vector<NicCounters> nics;
  std::vector<JobReadings> jobs;
  std::vector<Losses> losses;  ///< by fault
  std::vector<Repair> repairs;
  InTransit in_transit;
  std::vector<TraceRecord> journeys;
  std::vector<std::vector<ProbeSeries>> probes;  ///< by probe
  std::vector<CapturedFrame> capture;
  std::vector<Recording> recordings;  ///< none without telemetry
  std::vector<CollectiveLog::Entry> collectives;
  std::int64_t collective_stride = 1;
};

/// The order of the parts does not matter.
Readings merge_readings(std::vector<Readings> parts);

/// For another process of the same build.
std::string readings_to_bytes(const Readings& readings);
Readings readings_from_bytes(std::string bytes);

}  // namespace weft
