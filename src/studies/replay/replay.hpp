// Simulates the rows of an nccl-tests log, to set them beside what was measured.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/gpus.hpp"
#include "scenario/changes.hpp"
#include "studies/batch.hpp"
#include "studies/replay/placement.hpp"
#include "telemetry/nccl_run.hpp"

namespace weft {

struct ReplayOptions {
  /// Without it every row is simulated, unless the fabric needs packets: then as far as is quick.
  std::optional<Bytes> max_size = {};
  Value hosts = {};
  /// Replays only this test, and settles which one a log without names holds.
  std::string collective = {};
  /// To the job, which is called `replay`.
  Changes job_changes = {};
};

struct ReplayedRow {
  NcclRun::Row measured;
  double time_us = 0;  ///< simulated, and 0 if it did not finish
  double busbw_gbytes = 0;
  std::string unfinished = {};  ///< why
  EngineRecord engine = {};

  /// Measured over simulated speed.
  double share() const;
};

enum class ReplayVerdict { healthy, faster, inconclusive, short_of_it, failed };

struct ReplayedRun {
  NcclRun logged;
  std::size_t ranks = 0;  ///< of one communicator
  std::size_t servers = 0;
  std::vector<ReplayedRow> rows = {};
  std::vector<NcclRun::Row> skipped = {};  ///< for their size
  std::vector<std::string> notes = {};
  ReplayVerdict verdict = ReplayVerdict::inconclusive;
  std::optional<double> share = {};  ///< that the verdict rests on
  std::string reason = {};
  /// The known limits under which a simulation matches a run that is short.
  std::vector<std::string> ceilings = {};

  const Gpu* gpu = nullptr;
  bool guesses_nvlink = false;
  /// The row that the verdict rests on.
  std::size_t judged = 0;
};

/// Decides what to simulate for each run of a log, and refuses what does not fit the fabric.
class Replay {
 public:
  /// The fabric must outlive it.
  Replay(std::vector<NcclRun> log, const Scenario& fabric, const ReplayOptions& options);

  std::vector<ReplayedRun> run(Batch& batch) const;

 private:
  /// Rows that repeat share one.
  struct Trial {
    Changes changes;
    std::string fingerprint;
    Bytes size;
    std::vector<std::pair<std::size_t, std::size_t>> rows = {};  ///< each a run, and a row of it
  };

  /// How one run is simulated, at any size.
  struct Setup {
    RankPlacement placement;
    Changes job = {};     ///< the log's own settings
    Changes fabric = {};  ///< likewise
  };

  void plan(ReplayedRun& run, Setup& setup);
  void take_logged_settings(ReplayedRun& run, Setup& setup) const;
  Changes changes_for(const NcclRun& run, const Setup& setup, Bytes size) const;
  /// Fills in the simulated half of the row.
  void simulate(Batch& batch, const Changes& changes, const ReplayedRun& run,
                ReplayedRow& row) const;
  void find_ceilings(Batch& batch, ReplayedRun& run, const Setup& setup) const;

  const Scenario& fabric_;
  ReplayOptions options_;
  std::vector<ReplayedRun> runs_;
  std::vector<Setup> setups_;  ///< one for each run
  std::vector<Trial> trials_;
};

/// As the test was asked for it: in powers of two, less what it rounds off for the ranks.
std::string nominal_size(Bytes size);

/// Sets the verdict, with its share and reason, from the rows.
void judge(ReplayedRun& run);

}  // namespace weft
