// Runs a scenario: it chooses the network, and steps it while jobs start and faults run their
// course.
#pragma once

#include "results/results.hpp"
#include "runtime/coordinator.hpp"
#include "runtime/run_options.hpp"
#include "scenario/job_load.hpp"

namespace weft {

/// A run that can be stepped. Where it pauses changes no result.
class Simulation {
 public:
  /// The scenario must outlive it. Under MPI, every process makes the same calls.
  explicit Simulation(const Scenario& scenario, RunOptions options = {});
  ~Simulation();

  /// Runs up to exactly this time, or until `reached` holds, which is asked after each step. False
  /// if the run is over.
  bool run_until(Time time, const std::function<bool()>& reached = {});
  bool run_until(const std::function<bool()>& reached) { return run_until(kNever, reached); }

  /// Takes up what has been changed in the scenario during a pause: `until`, the times of faults
  /// and of jobs' starts that are still to come, and the iterations that no rank has begun. Faults
  /// and starts must keep their order.
  void replan();

  /// All before this time has happened.
  Time now() const;
  const JobProgress& progress(JobId job) const;
  /// The drain policy's decisions so far.
  const std::vector<DrainResult>& drains() const;
  /// Whether anything has been held back by a full link, or marked or dropped at one.
  bool has_met_congestion() const;
  double packets_sent() const;

  /// Runs what is left, and may be called once. Throws std::logic_error if the audit finds a fault
  /// in weft.
  Results finish();

 private:
  class Run;
  std::unique_ptr<Run> run_;
};

Results simulate(const Scenario& scenario, const RunOptions& options = {});

/// Refuses a scenario that has none.
void require_jobs(const Scenario& scenario);

/// As many as the cores, if each would have enough to do.
unsigned default_threads(const Scenario& scenario);

}  // namespace weft
