// Tries a scenario's jobs on the fabrics that its servers and chip allow, and picks the cheapest
// that is fast enough.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenario/parts.hpp"
#include "studies/batch.hpp"
#include "studies/compare/grid.hpp"
#include "studies/design/shapes.hpp"
#include "studies/job_figures.hpp"

namespace weft {

struct DesignOptions {
  std::vector<std::string> varied = {};
  bool variants = false;
  double within = 0.03;   ///< of the fastest design's time
  std::int64_t gpus = 0;  ///< 0 for as many as the scenario has
  std::vector<std::int64_t> planes = {};
  std::size_t seeds = 1;
  std::string job = {};
};

struct Design {
  std::string name;  ///< with its row's, if there are several
  std::size_t row = 0;
  std::optional<FabricShape> shape = {};  ///< absent for the fabric as the scenario has it
  std::int64_t planes = 1;
  Changes changes = {};
  /// The next thicker of its series, by its place among the candidates.
  std::optional<std::size_t> follows = {};

  Value topology = {};  ///< resolved
  Parts parts = {};
  CostRates rates = {};
  std::int64_t gpus = 0;
  std::int64_t iterations = 1;
  std::string left_out = {};  ///< why it has no figures
  bool has_run = false;
  double time_us = 0;
  double margin = 0;
  double communication_share = 0;
  double slowdown = 0;  ///< against the fastest design

  double step_us() const { return time_us / static_cast<double>(iterations); }
  double fabric_per_day() const { return parts.dollars_per_day() * fabric_scale(rates, gpus); }
  double slowdown_per_day() const { return rates.per_day(slowdown); }
  double dollars_per_day() const { return fabric_per_day() + slowdown_per_day(); }
};

struct DesignStudy {
  std::string name;
  std::string job;
  std::vector<Alternative> rows;
  bool has_flows = false;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;

  std::vector<Design> candidates;  ///< until they have run
  std::vector<Design> designs;     ///< the cheapest first
  std::vector<Design> left_out;
  /// Among `designs`.
  std::size_t best = 0;
  std::size_t fastest = 0;
};

/// Checks and prices every candidate, so that bad input is refused before anything runs.
DesignStudy plan_designs(const ScenarioSource& source, const DesignOptions& options, Batch& batch);
void run_designs(DesignStudy& study, const ScenarioSource& source, const DesignOptions& options,
                 Batch& batch);

}  // namespace weft
