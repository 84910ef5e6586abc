// What failures and checkpoints take from a job over weeks, under each of several settings.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "studies/availability/effects.hpp"
#include "studies/availability/goodput.hpp"
#include "studies/compare/grid.hpp"
#include "studies/job_figures.hpp"

namespace weft {

struct AvailabilityOptions {
  std::vector<std::string> varied = {};
  bool variants = false;
  double days = 30;
  std::size_t samples = 3;  ///< for each kind of failure and tier
  std::string job = {};
};

/// One line of the account. All figures are expected values over the whole period.
struct LossCause {
  std::string name;
  std::optional<FailureEffect> effect = {};  ///< absent for checkpoints, and for other stops
  double events = 0;
  double restarts = 0;
  double share = 0;  ///< of the period
};

struct AvailabilityRow : Alternative {
  Scenario scenario = {};  ///< of the job alone, without faults
  Reliability reliability = {};
  CostRates rates = {};
  double days = 0;

  /// If there is one, the figures below mean nothing.
  std::string failure = {};
  double step_us = 0;
  double margin = 0;  ///< of that time
  double goodput = 0;
  double restarts = 0;
  double interval_s = 0;  ///< between checkpoints
  double best_interval_s = 0;
  double best_goodput = 0;  ///< at that interval
  std::vector<Hazard> hazards = {};
  std::vector<LossCause> causes = {};  ///< the dearest first

  double gpu_hours(double share) const {
    return share * days * 24 * static_cast<double>(rates.gpus);
  }
  double dollars(double share) const { return gpu_hours(share) * rates.gpu_hour; }
  double steps() const { return goodput * days * 86'400e6 / step_us; }
};

struct AvailabilityStudy {
  std::vector<AvailabilityRow> rows;
  std::optional<std::size_t> best;  ///< it gets most steps done
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
};

/// Loads and checks every row, so that bad input is refused before anything runs.
AvailabilityStudy plan_availability(const ScenarioSource& source,
                                    const AvailabilityOptions& options);
void run_availability(AvailabilityStudy& study, const AvailabilityOptions& options, Batch& batch);

}  // namespace weft
