#pragma once

#include "simulation/audit.hpp"
#include "simulation/losses.hpp"
#include "simulation/recorder.hpp"

namespace weft {

struct RankReading {
  std::uint32_t rank = 0;
  RankRecord record;
  std::size_t first_flow = 0;
  std::size_t flows = 0;
};

struct JobReadings {
  std::vector<RankReading> ranks;
  std::vector<FlowRecord> flows;
  JobTally tally;
};

/// All that one process's nodes hold when a run stops.
struct Readings {
  std::vector<PortResult> ports;
  std::vector<NicCounters> nics;
  std::vector<JobReadings> jobs;
  std::vector<Losses> losses;  ///< by fault
  std::vector<Repair> repairs;
  Books books;
  std::vector<TraceRecord> journeys;
  std::vector<std::vector<ProbeSeries>> probes;  ///< by probe
  std::vector<CapturedFrame> capture;
  std::vector<Recording> recordings;  ///< none without telemetry
  std::vector<CollectiveLog::Entry> collectives;
  std::int64_t collective_stride = 1;
};

void add_tally(JobTally& sum, const JobTally& more);
/// The order of the parts does not matter.
Readings merge_readings(std::vector<Readings> parts);

/// For another process of the same build.
std::string readings_to_bytes(const Readings& readings);
Readings readings_from_bytes(std::string bytes);

}  // namespace weft
