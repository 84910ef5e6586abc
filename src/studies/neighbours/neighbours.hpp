// Times each job of a scenario against itself alone, and finds which other job slows it, and where.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "studies/compare/compare.hpp"

namespace weft {

/// One direction of a link that two jobs both load, with what each sends on it when it runs alone.
struct SharedLink {
  NodeId node = 0;
  PortId port = 0;
  Bytes own;
  Bytes others;
};

/// A job that is not in the background. Its times are means over the seeds.
struct NeighbouredJob {
  JobId job = 0;
  CostRates rates = {};
  double time_us = 0;
  double alone_us = 0;
  double margin = 0;                    ///< of the two times together
  std::vector<double> without_us = {};  ///< by job: its time when only that one is missing
  std::optional<JobId> worst = {};      ///< absent if it is not measurably slowed
  std::vector<SharedLink> links = {};   ///< with that job, the most loaded first

  double slowdown() const { return time_us / alone_us - 1; }
  /// The part of the slowdown that goes when the other job does.
  double slowdown_by(JobId other) const { return (time_us - without_us[other]) / alone_us; }
};

struct NeighbourRow : Alternative {
  Scenario scenario = {};
  std::string failure = {};
  std::vector<NeighbouredJob> jobs = {};  ///< none after a failure
};

struct NeighbourStudy {
  std::vector<NeighbourRow> rows;
  std::vector<std::string> warnings;
};

/// Loads and checks every row. `options.job`, if given, is the only one that is timed.
NeighbourStudy plan_neighbours(const ScenarioSource& source, const CompareOptions& options);
void run_neighbours(NeighbourStudy& study, const CompareOptions& options, Batch& batch);

}  // namespace weft
