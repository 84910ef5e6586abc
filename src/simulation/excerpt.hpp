// Hands activities of the flow engine over to packets: for its samples, and for `zoom`.
#pragma once

#include <span>

#include "flow/sampler.hpp"
#include "results/results.hpp"
#include "scenario/scenario.hpp"

namespace weft {

class ExcerptSampler final : public Sampler {
 public:
  explicit ExcerptSampler(const Scenario& scenario) : scenario_(scenario) {}

  AsPackets run_packets(std::span<const Piece> pieces, Time expected_end,
                        double packets) const override;
  std::vector<Time> run_flows(std::span<const Piece> pieces,
                              std::span<const GivenFactor> factors) const override;

 private:
  const Scenario& scenario_;
};

/// Runs the pieces as packets through the scenario's `zoom`, and gives `results` what was recorded.
void add_zoom(const Scenario& scenario, std::span<const Piece> pieces, RunOptions options,
              Results& results);

}  // namespace weft
