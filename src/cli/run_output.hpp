// What `run` and `live` print and save.
#pragma once

#include "cli/capture_flags.hpp"
#include "cli/command.hpp"
#include "cli/delivery.hpp"

namespace weft {

class RunOutput {
 public:
  /// Refuses a folder that could not be written, before anything runs. `path` is the scenario's.
  RunOutput(const CommonFlags& flags, const CaptureFlags& capture, const Scenario& scenario,
            const std::filesystem::path& path, bool traced = false);
  RunOutput(const RunOutput&) = delete;
  RunOutput& operator=(const RunOutput&) = delete;

  /// Writes the folder and the files that jobs have carried, and prints the summary or the JSON.
  /// `as_run` is the scenario that the telemetry is of, if that is another.
  void deliver(Results results, const Scenario* as_run = nullptr);
  /// Says on stderr `what` the run took, where its results are, and what went wrong.
  Exit sign_off(const std::string& what) const;

 private:
  std::vector<OutputFile> files(const std::filesystem::path& path, bool traced);
  Exit verdict() const;

  const CommonFlags& flags_;
  const CaptureFlags& capture_;
  const Scenario& scenario_;
  const Scenario* as_run_ = &scenario_;
  /// The files refer to these, and to their telemetry, from before the run fills them.
  Results results_;
  Delivery delivery_;
};

}  // namespace weft
