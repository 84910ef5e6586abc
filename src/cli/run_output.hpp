#pragma once

#include "cli/command.hpp"
#include "simulation/results.hpp"

namespace weft {

/// What `run` and `live` print and save.
class RunOutput {
 public:
  /// Makes a further file of the output folder. Its `write` may refer to the results.
  using MoreFiles = std::function<std::vector<OutputFile>(const Results&)>;

  /// Refuses a folder that could not be written, before anything runs.
  RunOutput(const CommonFlags& flags, const Scenario& scenario, bool traced = false,
            MoreFiles more = {});

  /// Prints the summary or the JSON, and writes the folder and the files that jobs have carried.
  /// `as_run` is the scenario that the telemetry is of, if that is another.
  void deliver(const Results& results, const Scenario* as_run = nullptr) const;
  /// On stderr, unless quiet: `what` the run took, and where its results are.
  void sign_off(const std::string& what) const;

 private:
  std::vector<OutputFile> files(const Results& results, const Scenario& as_run) const;

  const CommonFlags& flags_;
  const Scenario& scenario_;
  bool traced_;
  MoreFiles more_;
};

/// Names on stderr what went wrong, if anything did.
Exit verdict(const Results& results);

}  // namespace weft
