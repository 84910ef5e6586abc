// Judges nccl-tests logs against earlier ones, and finds what the slow runs share.
#pragma once

#include <filesystem>
#include <optional>

#include "io/json.hpp"
#include "report/document.hpp"
#include "studies/replay/replay.hpp"
#include "telemetry/cabling.hpp"

namespace weft {

struct ComparedRun {
  struct Row {
    Bytes size;
    double busbw_gbytes = 0;
    double baseline_gbytes = 0;
    double share = 0;  ///< of the baseline's speed
  };

  NcclRun logged;
  std::vector<std::string> servers = {};
  std::vector<Row> rows = {};  ///< by size
  ReplayVerdict verdict = ReplayVerdict::inconclusive;
  std::optional<double> share = {};
  std::string reason = {};

  bool is_slow() const { return verdict >= ReplayVerdict::short_of_it; }
};

/// What some slow runs have in common, and no healthy run has.
struct SharedPart {
  std::string kind;                ///< "server" or "leaf"
  std::vector<std::string> names;  ///< several where the runs cannot tell them apart
  std::size_t slow_runs = 0;
};

struct BaselineComparison {
  std::vector<ComparedRun> runs;
  std::vector<SharedPart> suspects = {};
  std::vector<std::string> notes = {};
};

/// Each run is set against the baseline's runs of the same test and shape: those on the same
/// servers, or else all. `fabric` may be null, and tells which servers share a leaf.
BaselineComparison compare_with_baseline(std::vector<NcclRun> log,
                                         const std::vector<NcclRun>& baseline,
                                         const Cabling* fabric);

/// Adds the suspects, those that explain the most runs first.
void find_shared_parts(BaselineComparison& comparison, const Cabling* fabric);

report::Document baseline_document(const std::string& name, const BaselineComparison& comparison);
Json baseline_json(const std::string& name, const BaselineComparison& comparison);

}  // namespace weft
