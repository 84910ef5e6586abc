// The traffic that most lab tests share, and what they measure of it.
#pragma once

#include "studies/lab/fabric_under_test.hpp"
#include "studies/lab/outcome.hpp"

namespace weft {

/// The share of what the cabling allows that a healthy fabric must deliver.
inline constexpr double kLeastEfficiency = 0.8;
/// The same after a failure, as a share of what the healthy fabric delivered.
inline constexpr double kLeastAfterFailure = 0.75;
inline constexpr Time kLongestRecovery = 10_ms;

/// The failure strikes in the first, the senders regain their speed in the second, and the last
/// shows what the damaged fabric can do.
inline constexpr int kOutageSteps = 3;

/// What one failure did to an exchange.
struct LabOutage {
  std::int64_t lost_packets = 0;
  Time recovery;
  Time step_hit;
  Time step_after;
  Results results;
};

/// The lab's usual load: every host of a group sends one flow to a host of the next group.
class Exchange {
 public:
  /// `changes` apply to all of its runs. `most_packets` is for each flow.
  explicit Exchange(const FabricUnderTest& fabric, Changes changes = {},
                    std::int64_t most_packets = 8192);

  std::string description() const;
  /// One step for each pause, which comes before it.
  Trial trial(std::string situation, int steps = 1, Time pause = {}) const;
  Results run_healthy() const { return fabric_.run(trial("on the healthy fabric")); }
  /// `fault` has the keys of one.
  LabOutage run_outage(std::string situation, const Changes& fault) const;

  /// Of the slowest flow, in a step that takes this long.
  double gbps(Time step) const { return in_gbps(rate_of(size_, step)); }
  /// Against what the cabling allows.
  double efficiency(const Results& healthy) const;
  /// Skips the test unless the first leaf has a choice of paths.
  void require_paths() const;
  /// The uplink that carried most or, on a fabric without any, a host's link.
  NodePort busiest_link(const Results& healthy) const;
  /// The share of its bandwidth that the cabling still allows without that uplink.
  double share_without(NodePort uplink) const;
  /// A bar for each uplink, or for the busiest of very many.
  LabPlot uplink_plot(std::string title, std::string quantity, std::string unit,
                      std::vector<LabPlot::Row> rows) const;
  std::vector<double> uplink_bytes(const Results& results) const;

 private:
  const FabricUnderTest& fabric_;
  Changes changes_;
  Bytes size_;
};

Time p99_latency(const JobResult& job);

}  // namespace weft
