// `--capture` and `--capture-frames`.
#pragma once

#include "cli/command.hpp"
#include "simulation/simulation.hpp"

namespace weft {

class CaptureFlags {
 public:
  /// After `--out`.
  void declare(CLI::App& command);

  /// Asks the run for the frames. Refuses what cannot be captured.
  void apply(const Scenario& scenario, RunOptions& options) const;
  /// capture.pcap, written from `results` once they are there. Without `--capture`, none.
  OutputFile file(const Scenario& scenario, const Results& results) const;
  /// Says if the capture is empty, or was cut short.
  void warn(const Results& results) const;

 private:
  static constexpr std::size_t kUsualFrames = 10'000;
  static constexpr std::size_t kMostFrames = 1'000'000;

  std::vector<std::string> links_;
  std::size_t frames_ = kUsualFrames;
};

}  // namespace weft
